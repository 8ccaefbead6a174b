"""The manual's commands run as written, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
TUTORIAL = "tutorial.md"  # has a test of its own, which makes its edits
# These wait, or need a server. Their own tests start one.
ELSEWHERE = re.compile(r"ontomine (serve|publish)|--scheduler")
# What a page asks its reader to bring.
BROUGHT = {
    "retail.dat": "1 2 3\n1 2\n2 3\n",
    "SIGN.txt": "1 -1 2 -1 -2\n1 -1 3 -1 2 -1 -2\n",
    "audience.rq": "SELECT ?s { ?s mine:has :HeavyData }",
    "export.csv": "id,Plan,Roaming,Minutes\na,Small,yes,10\nb,Large,no,250\nc,Small,no,30\n",
    "data.ttl": "<urn:a> a <urn:B> .",
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    lines = [line.removeprefix("uv run ") for line in lines if not ELSEWHERE.search(line)]
    return [shlex.split(line, comments=True) for line in lines if re.match("ontomine |cd ", line)]


@pytest.mark.parametrize(
    "page", [p for p in PAGES if commands(p) and p.name != TUTORIAL], ids=lambda page: page.name
)
def test_commands_run(page, example, cli, monkeypatch):
    """In the operator example, which also has a copy of itself wherever a page names one."""
    if not any(command[1] == "example" for command in commands(page)):
        shutil.copytree(example, example / "operator")
    shutil.copytree(ROOT / "examples" / "operator", example / "examples" / "operator")
    shutil.copy(example / "subscribers.csv", example / "last-month.csv")
    for name, content in BROUGHT.items():
        (example / name).write_text(content)
    monkeypatch.chdir(example)
    for program, *arguments in commands(page):
        if program == "cd":
            monkeypatch.chdir(arguments[0])
            continue
        outcome = cli(*arguments, status=None)
        assert outcome.status in (0, int(arguments[0] == "validate")), (arguments, outcome.err)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_runs(page, example, monkeypatch):
    shutil.copytree(example, example / "operator")
    monkeypatch.chdir(example)
    names = {}
    for block in blocks(page, "python"):
        exec(block, names)
    assert len(names) > 1


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = re.sub(r"```.*?```|`[^`\n]*`", "code", page.read_text("utf-8"), flags=re.S)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
