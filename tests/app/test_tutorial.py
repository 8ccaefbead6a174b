import re
import shlex
import shutil
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "tutorial.md"


def test_the_commands_and_edits_give_what_the_page_shows(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    printed = []
    for kind, block in re.findall(r"^```(\w+)\n(.*?)^```", PAGE.read_text("utf-8"), re.M | re.S):
        if kind == "turtle":
            with Path("ontology.ttl").open("a", encoding="utf-8") as file:
                file.write(block)
        elif kind == "text":
            assert [line for line in block.splitlines() if line and line not in printed] == []
        for program, *arguments in map(shlex.split, block.splitlines() if kind == "sh" else ()):
            if program == "ontomine":
                printed = cli(*arguments).out.splitlines()
            else:
                {"cd": monkeypatch.chdir, "cp": shutil.copy}[program](*arguments)
    assert all(Path(name).exists() for name in ("facts.ttl", "results/rules.ttl"))
