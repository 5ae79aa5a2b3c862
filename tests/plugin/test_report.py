import json
from dataclasses import replace

import pytest

from tests.support import corpus

HOSTILE = (
    '</li><img src="x.png" onerror="document.title=1"><script>document.title=2</script> & \x07'
)


@pytest.fixture
def report(toy, tmp_path, chromium):
    """The page in a browser, for documents whose Malaria the model cannot but miss."""
    documents = corpus.documents(30, seed=1, prefix="new")
    for row in range(4):
        each = documents[row]
        documents[row] = replace(
            each, title=HOSTILE, journal="<b>J</b>", labels=(*each.labels, "D008288")
        )
    run = tmp_path / "<i>other.jsonl"
    run.write_text("\n".join(json.dumps({"id": d.id, "labels": ["Humans"]}) for d in documents))
    path = tmp_path / "report.html"
    evaluation = toy.evaluate(documents, run=run, by=["journal"], report=path)
    requests = []
    with chromium.new_context(viewport={"width": 380, "height": 700}) as context:
        page = context.new_page()
        page.on("request", lambda sent: requests.append(sent.url))
        page.goto(path.as_uri())
        assert requests == [path.as_uri()]
        yield page, evaluation


def test_the_page_shows_figures_curves_break_downs_and_examples(report):
    page, evaluation = report
    row = page.get_by_role("row").filter(has_text="MAP@25").first.inner_text().split()
    assert row[1:3] == [f"{each.metrics.map:.3f}" for each in evaluation.systems]
    assert page.locator("figure").nth(0).locator(".curve").count() == 2
    assert page.locator("figure").nth(1).locator(".curve").count() == 1  # The run has no scores.
    headings = page.locator("h3").all_inner_texts()
    for title in ("By frequency", "By tree", "Children analysis", "By journal"):
        assert f"{title}: toy" in headings
    malaria = page.locator("article").filter(has_text="Malaria")
    assert "0 right, 0 wrong, 4 missed" in malaria.inner_text()
    assert malaria.locator("li").count() == 3
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_users_text_stays_text(report):
    page, _ = report
    assert page.locator("img, script, b, i").count() == 0
    for text in ("<script>document.title=2</script> &", "<b>J</b>", "<i>other"):
        assert text in page.inner_text("main")
