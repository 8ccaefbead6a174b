"""The page in headless Chromium. `visit` fails a test whose page errs or asks another host."""

import re

import numpy as np
import pytest

from ontomine.examples.writing import write_example
from ontomine.project import Project
from ontomine.workbench.page import page as render
from tests.server.running import serving
from tests.workbench.test_report import content

HOSTILE = "</script><!--<script><img src=x onerror=alert(1)>'&amp;${alert(2)}"
HOSTILE_ID = "<b>a/b?c#d%20 +e</b>"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The operator example, with markup in every label and in one id."""
    folder = tmp_path_factory.mktemp("workbench") / "<i>lark"
    write_example(folder)
    ontology, table = folder / "ontology.ttl", folder / "subscribers.csv"
    text = ontology.read_text("utf-8")
    ontology.write_text(re.sub(r'(rdfs:label "[^"]*)', rf"\1 {HOSTILE}", text), "utf-8")
    table.write_text(table.read_text("utf-8").replace("\ns42,", f"\n{HOSTILE_ID},"), "utf-8")
    project = Project.open(folder)
    for command in ("evaluate", "lattice", "sequences", "guha", "ratings", "run"):
        getattr(project, command)()
    return folder


@pytest.fixture(scope="module")
def rules(folder):
    return Project.open(folder).mine().to_pandas()


@pytest.fixture
def report(folder):
    return (folder / "results" / "report.html").as_uri()


@pytest.fixture(scope="module")
def served(folder):
    with serving(folder) as client:
        yield client


def column(page, number, within=".table"):
    return page.locator(f"{within} tbody td:nth-child({number})").all_inner_texts()


def go(page, tab):
    page.locator("nav").get_by_text(tab, exact=True).click()
    page.wait_for_selector(f'nav a[aria-current="page"]:text-is("{tab}")')
    page.wait_for_selector(".waiting", state="detached")


@pytest.mark.parametrize("where", ["report", "served"])
def test_every_view_keeps_labels_as_text_and_fits_a_phone(visit, request, where):
    place = request.getfixturevalue(where)
    page = visit(getattr(place, "base_url", place))
    page.set_viewport_size({"width": 380, "height": 800})
    tabs = page.locator("nav a").all_inner_texts()
    expected = ["Overview", "Rules", "Offers", "Evaluation", "GUHA usage", "Lattice", "Ratings"]
    assert tabs == [*expected, "Sequences"] + ["Subscriber", "SPARQL"] * (where == "served")
    assert page.title() == "<i>lark · ontomine"
    for tab in tabs:
        go(page, tab)
        assert HOSTILE in page.inner_text("main") or tab in ("Evaluation", "SPARQL")
        assert page.locator('main script, main img:not([src^="data:"])').count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 380, tab


def test_the_policy_refuses_any_other_script(report, browser):
    page = browser.new_page()
    page.goto(report)
    assert not page.evaluate("""() => {
        document.body.append(Object.assign(document.createElement("script"), {text: "ran = 1"}));
        return window.ran;
    }""")


def test_rules_are_searched_and_sorted(visit, report, rules):
    page = visit(report + "#rules")
    assert column(page, 5) == [f"{lift:.2f}" for lift in rules.lift[:25]]
    page.get_by_role("button", name="Lift").click()
    assert column(page, 5) == [f"{lift:.2f}" for lift in sorted(rules.lift, reverse=True)[:25]]
    page.get_by_label("Search rules").fill("GAMING")
    assert 0 < len(column(page, 1)) == rules.label.str.contains("Gaming").sum()
    page.get_by_label("Search rules").fill("no such rule")
    assert page.inner_text(".pager").startswith("0 matching")


@pytest.mark.parametrize("tab", ["rules", "guha-usage"])
def test_rules_are_filtered_by_how_they_stand_to_beliefs(visit, report, folder, rules, tab):
    rows = rules if tab == "rules" else Project.open(folder).guha().to_pandas()
    page = visit(f"{report}#{tab}")
    page.get_by_label("Status", exact=True).select_option("known")
    assert f"{(rows.status == 'known').sum()} matching" in page.inner_text(".pager")


def test_a_rule_has_its_fourfold_table_offers_and_audience(visit, report, rules):
    number = int(np.argmax(rules.shares.map(len)[:25]))
    rule, page = rules.iloc[number], visit(report + "#rules")
    page.locator(".table tbody tr").nth(number).click()
    a, b = rule["count"], rule.premise_count - rule["count"]
    assert column(page, 2, ".fourfold") == [
        f"{n:,}" for n in (a, rule.conclusion_count - a, rule.conclusion_count)
    ]
    assert column(page, 3, ".fourfold")[0] == f"{b:,}"
    shown = page.locator(".offers .number").all_inner_texts()
    expected = [rule.confidence, *(share * rule.confidence for share in rule.shares[:8])]
    assert [float(text[:-1]) / 100 for text in shown] == pytest.approx(expected, abs=6e-4)
    assert page.inner_text(".audience strong") == f"{rule.audience:,}"
    page.reload()
    assert page.inner_text(".audience strong") == f"{rule.audience:,}"


def test_a_point_of_the_plot_chooses_its_rule(visit, report, rules):
    page = visit(report + "#rules")
    page.wait_for_function("() => document.querySelector('canvas').width > 300")
    box = page.locator("canvas").bounding_box()
    for step in range(0, 400, 5):  # down the place of the widest support
        page.mouse.click(box["x"] + box["width"] - 60, box["y"] + step % 200)
        if "/" in page.url.partition("#")[2]:
            break
    chosen = rules.iloc[int(page.url.rpartition("/")[2])]
    assert chosen.support >= 0.7 * rules.support.max()
    assert f"{chosen.lift:.2f}" in page.inner_text(".measures")


def test_the_matrix_is_the_projection(visit, report, folder):
    signature = Project.open(folder).workspace().signature
    labels = {a.iri: a.label for a in signature.attributes if a.role in ("Offer", "Feature")}
    expected = {
        f"{labels[offer]} gives {labels[feature]}"
        for offer, features in signature.projections.items()
        for feature in features & labels.keys()
    }
    page, found = visit(report + "#offers"), set()
    while True:
        found |= set(page.locator(".dot").evaluate_all("dots => dots.map(dot => dot.title)"))
        if not (more := page.locator('button:enabled:text-is("Next")')).count():
            break
        more.click()
    assert found == expected != set()


def test_evaluation_and_lattice_are_shown(visit, report, folder):
    rates = [f"{row['hit_rate']:.3f}" for row in content(folder)["evaluation"]]
    page = visit(report + "#evaluation")
    assert [text.strip() for text in column(page, 2, ".evaluation")] == rates
    go(page, "Lattice")
    page.wait_for_function("() => document.querySelector('.picture img').naturalWidth > 0")


def test_a_hundred_thousand_rules_put_one_page_in_the_document(visit, folder, tmp_path):
    shown = content(folder)
    few, rules = len(shown["rules"]["count"]), shown["rules"]
    chosen = [n % few for n in range(100_000)]
    for name in ("conclusion", "count", "premiseCount", "conclusionCount"):
        rules[name] = [rules[name][n] for n in chosen]
    premises = [[place[n] for n in chosen] for place in rules["premises"]]
    rules |= {"premises": premises, "extra": {}, "shares": None, "total": 250_000}
    (tmp_path / "many.html").write_text(render(shown), "utf-8")
    page = visit((tmp_path / "many.html").as_uri() + "#rules/99999")
    assert "best 100,000 of 250,000 rules" in page.inner_text("main")
    assert page.inner_text(".pager span") == "99,976–100,000 of 100,000 rules"
    assert page.locator("main *").count() < 1000


def test_a_subscriber_is_looked_up_and_explained(visit, served, folder):
    page = visit(f"{served.base_url}#subscriber")
    project = Project.open(folder)

    def look_up(id):
        page.get_by_label("Subscriber id").fill(id)
        page.keyboard.press("Enter")
        page.wait_for_selector(".waiting", state="detached")

    look_up(HOSTILE_ID)
    page.reload()
    page.get_by_role("button", name="Why?").first.click()
    offer = project.explain(subscriber=HOSTILE_ID).to_pandas().offer[0]
    why = project.explain(subscriber=HOSTILE_ID, offer=offer).text
    assert page.text_content(".explanation") == why
    page.locator("button.behaviour").first.click()
    assert page.text_content(".explanation") not in (why, "")
    look_up(project.validate().to_pandas().subscriber[0])
    assert "is set aside" in page.inner_text("main")
    look_up("nobody")
    assert "no subscriber with the id 'nobody'" in page.inner_text(".error")


def test_the_editor_runs_completes_and_saves(visit, served, rules):
    page = visit(f"{served.base_url}#rules/0")
    page.get_by_role("button", name="in SPARQL").click()
    lacking = rules.premise_count[0] - rules["count"][0]
    page.wait_for_selector(".CodeMirror")
    assert page.inner_text(".pager span").endswith(f"{min(lacking, 1000):,} rows")

    def write(text):
        page.click(".CodeMirror")
        page.keyboard.press("Control+a")
        page.keyboard.type(text)

    write("SELECT ?label { :HasTeth")
    page.click('.CodeMirror-hint:text-is(":HasTethering")')
    page.wait_for_selector('.CodeMirror-line:has-text(":HasTethering")')
    # The editor drops keys until a timer has given it the focus back.
    page.eval_on_selector(
        ".CodeMirror", "e => e.CodeMirror.replaceSelection(' rdfs:label ?label }')"
    )
    page.press(".CodeMirror textarea", "Control+Enter")
    page.wait_for_selector('th:has-text("label")')
    assert column(page, 1) == [f"Tethering {HOSTILE}"]
    with page.expect_download() as download:
        page.get_by_role("button", name="Save as CSV").click()
    assert download.value.path().read_text("utf-8").startswith("label\nTethering")

    write("SELECT <img src=x>")
    page.get_by_role("button", name="Run").click()
    assert "line 1" in page.inner_text(".error")
    for example in range(1, page.locator("option").count()):
        page.get_by_label("Examples").select_option(index=example)
        page.wait_for_selector(".table tbody tr")
