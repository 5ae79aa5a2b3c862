"""The review page, in Chromium."""

import json
import re
import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from labelkin import Collection, Document, Label, Vocabulary
from tests.support import corpus
from tests.support.service_fixtures import HEART_ATTACK, wait_until

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"
TABLE = f'id,title,shelf,labels\np1,Asthma and wheeze in mice,A4,\np2,"{HEART_ATTACK}",B2,Malaria\n'
PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}

expect.set_options(timeout=15_000)


@pytest.fixture
def page(toy, listen, visit):
    return visit(listen())


def paste(page, text, title=""):
    page.get_by_label("Title", exact=True).fill(title)
    page.get_by_label("Text", exact=True).fill(text)
    page.keyboard.press("Control+Enter")


def review(page, text=HEART_ATTACK, title=""):
    paste(page, text, title)
    expect(page.locator(".row.chosen")).to_be_focused()


def upload(page, name, content):
    expect(page.locator("#start")).to_be_visible()
    file = {"name": name, "mimeType": "text/plain", "buffer": content}
    page.locator("#file").set_input_files(file)


def row(page, name):
    return page.locator("#label-list").get_by_role("option", name=name)


def kept(page):
    return set(page.locator(".row[aria-checked=true] bdi").all_inner_texts())


def move_to(page, name):
    names = page.locator(".row bdi").all_inner_texts()
    steps = names.index(name) - names.index(page.locator(".row.chosen bdi").inner_text())
    for _ in range(abs(steps)):
        page.keyboard.press("ArrowDown" if steps > 0 else "ArrowUp")
    expect(row(page, name)).to_be_focused()


def choose_from_picker(page, key, typed, name):
    page.keyboard.press(key)
    page.keyboard.type(typed)
    page.keyboard.press("Enter")
    expect(row(page, name)).to_be_focused()


def test_mentions_are_marked_at_the_right_characters(page):
    review(page, "🫀🫀 A heart attack was treated with aspirin. No evidence of pneumonia.")
    expect(page.locator("#document-text mark:not(.negated)")).to_have_text(
        ["heart attack", "aspirin"]
    )
    negated = page.locator("#document-text mark.negated")
    expect(negated).to_have_text("pneumonia")
    expect(negated).to_have_css("text-decoration-line", "line-through")
    row(page, "Aspirin").click()
    negated.click()
    expect(row(page, "Pneumonia")).to_contain_text("negated")
    expect(page.locator("#details h2")).to_have_text("Pneumonia")


def test_a_chosen_label_shows_its_evidence_and_check_tags_stand_apart(page):
    review(page)
    assert kept(page) == {"Myocardial Infarction", "Aspirin", "Humans"}
    expect(page.get_by_role("group", name="Check tags")).to_contain_text("Humans")
    expect(page.get_by_role("group", name="Labels", exact=True)).not_to_contain_text("Humans")
    row(page, "Myocardial Infarction").click()
    expect(page.locator("mark.chosen")).to_have_text("myocardial infarction")
    expect(page.locator(".probability")).to_have_text(re.compile(r"\d\d%"))
    expect(page.locator(".neighbours li").first).to_contain_text("myocardial infarction")
    expect(page.locator(".tree li")).to_have_text(
        ["Cardiovascular Diseases", "Myocardial Infarction"]
    )
    expect(page.locator("#details .chips")).to_contain_text("Aspirin")


def test_a_whole_review_needs_only_the_keyboard(page, toy):
    review(page)
    move_to(page, "Aspirin")
    page.keyboard.press("r")
    move_to(page, "Myocardial Infarction")
    choose_from_picker(page, "b", "", "Cardiovascular Diseases")
    choose_from_picker(page, "n", "hyper", "Hypertension")
    choose_from_picker(page, "/", "salbut", "Albuterol")
    choose_from_picker(page, "/", "malar", "Malaria")
    page.keyboard.press("u")
    move_to(page, "Humans")
    page.keyboard.press("a")
    assert kept(page) == {"Hypertension", "Albuterol", "Humans"}
    page.keyboard.press("s")
    expect(page.locator("#save")).to_have_text("Saved")
    [stored] = [each for each in toy.export() if each.text == HEART_ATTACK]
    assert set(stored.labels) == {"D006973", "D000420", "D006801"}


def test_a_file_is_worked_through_and_comes_back_in_its_format(page, toy):
    upload(page, "shelf.csv", TABLE.encode())
    expect(page.locator("#position")).to_have_text("1 of 2")
    row(page, "Mice").locator(".tick").click()
    assert kept(page) - {"Albuterol"} == {"Asthma"}
    page.keyboard.press("s")
    expect(page.locator("#position")).to_have_text("2 of 2")
    expect(page.locator("#reviewed")).to_have_text("1 reviewed")
    expect(row(page, "Malaria")).to_contain_text("in the file")

    page.keyboard.press("g")
    page.keyboard.type("wheeze")
    page.keyboard.press("Enter")
    expect(row(page, "Mice")).to_have_attribute("aria-checked", "false")
    page.keyboard.press("e")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert download.value.suggested_filename == "shelf-reviewed.csv"
    header, first, second = download.value.path().read_text().splitlines()
    assert (header, second) == ("id,title,shelf,labels", f"p2,{HEART_ATTACK},B2,Malaria")
    assert re.fullmatch("p1,Asthma and wheeze in mice,A4,.*(Asthma|D001249).*", first)
    assert [each.id for each in toy.export() if each.indexing_method] == ["p1"]


def test_a_file_opened_again_goes_on_where_it_was_left(page, toy):
    table = TABLE.replace("A4,", "A4,Local Term").encode()
    upload(page, "shelf.csv", table)
    expect(row(page, "Local Term")).to_contain_text("not in the vocabulary")
    row(page, "Mice").locator(".tick").click()
    choose_from_picker(page, "/", "insul", "Insulin")
    decided = kept(page)
    page.keyboard.press("s")
    expect(page.locator("#position")).to_have_text("2 of 2")
    [stored] = [each for each in toy.export() if each.id == "p1"]
    assert {corpus.NAMES[label] for label in stored.labels} == decided - {"Local Term"}

    page.reload()
    upload(page, "shelf.csv", table)
    expect(page.locator("#position")).to_have_text("2 of 2")
    page.keyboard.press("ArrowLeft")
    expect(row(page, "Mice")).to_have_attribute("aria-checked", "false")
    expect(page.locator("#save")).to_have_text("Saved")
    assert kept(page) == decided


def test_labels_are_copied_as_a_query_or_a_filter(toy, listen, visit):
    page = visit(listen(), permissions=["clipboard-read", "clipboard-write"])
    review(page)
    row(page, "Aspirin").locator(".tick").click()
    page.keyboard.press("e")

    def copied(name):
        button = page.get_by_role("button", name=f"Copy the {name}")
        button.click()
        expect(button).to_have_text("Copied")
        return page.evaluate("navigator.clipboard.readText()")

    assert copied("PubMed query") == '"Myocardial Infarction"[MeSH Terms]'
    page.get_by_role("checkbox", name="Humans").check()
    terms = {'"Myocardial Infarction"[MeSH Terms]', '"Humans"[MeSH Terms]'}
    assert set(copied("PubMed query").split(" AND ")) == terms
    page.get_by_label("any of them").check()
    [clause] = json.loads(copied("Elasticsearch filter"))["bool"]["filter"]
    assert set(clause["terms"]["suggested_labels.ids"]) == {"D009203", "D006801"}


def test_a_coder_sees_notes_conflicts_and_what_is_not_billable(toy, listen, visit):
    changes = {"D009203": {"excludes": ("D001241",)}, "D001241": {"assignable": False}}
    labels = [replace(label, **changes.get(label.id, {})) for label in corpus.LABELS]
    toy.index(corpus.documents(1), vocabulary=Vocabulary(labels))
    page = visit(listen())
    notes = [{"name": "Discharge summary", "start": 0, "end": len(HEART_ATTACK)}]
    upload(page, "stay.jsonl", json.dumps({"text": HEART_ATTACK, "notes": notes}).encode())
    expect(page.locator("#document-text h3")).to_have_text("Discharge summary")
    row(page, "Aspirin").click()
    expect(page.locator("#details .problem")).to_contain_text(["Not billable", "Myocardial"])
    expect(row(page, "Myocardial Infarction")).to_contain_text("conflict")
    page.keyboard.press("r")
    expect(row(page, "Myocardial Infarction")).not_to_contain_text("conflict")


def test_markup_in_texts_labels_and_file_names_stays_text(toy, listen, visit):
    neighbour = Document(id=MARKUP, title=f"{MARKUP} asthma", labels=("D001249",))
    labels = [*corpus.LABELS, Label(f"x{MARKUP}", f'"Odd" {MARKUP}', parents=("D001249",))]
    toy.index([neighbour], vocabulary=Vocabulary(labels))
    page = visit(listen())
    record = {"id": f"own{MARKUP}", "title": f"Asthma {MARKUP}", "text": MARKUP, "journal": MARKUP}
    upload(page, "<img src=x onerror=alert(1)>.jsonl", json.dumps(record).encode())
    row(page, "Asthma").click()
    for place in ("#document-title", "#document-text", "#facts", ".neighbours", ".tree"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    expect(page.locator("#file-name")).to_have_text("<img src=x onerror=alert(1)>.jsonl")
    choose_from_picker(page, "/", "odd", MARKUP)
    page.keyboard.press("e")
    expect(page.locator("#pubmed")).to_have_value(re.compile('"Odd <img'))
    assert page.locator("main img, main b, dialog img, dialog b").count() == 0


def test_the_token_is_asked_for_and_reviews_can_be_switched_off(toy, listen, visit):
    page = visit(listen(token="sesame", feedback=False))
    for token in ("wrong", "sesame"):
        page.get_by_label("Access token", exact=True).fill(token)
        page.keyboard.press("Enter")
        if token == "wrong":
            expect(page.locator("#token-error")).to_have_text("That token was not accepted.")
    expect(page.locator("#start")).to_be_visible()
    page.reload()
    review(page)
    page.get_by_role("button", name="Mark as done").click()
    expect(page.locator("#save")).to_have_text("Done")
    assert len(list(toy.export())) == 150


def test_loading_and_failure_are_shown_and_lose_nothing(page):
    waiting = []
    page.route("**/_suggest_labels", lambda route: waiting.append(route), times=1)
    paste(page, HEART_ATTACK)
    expect(page.get_by_role("status", name="Finding labels")).to_be_visible()
    expect(page.locator("#document-text")).to_have_text(HEART_ATTACK)
    wait_until(lambda: page.wait_for_timeout(1) or waiting)[0].abort()
    expect(page.locator("#label-notice")).to_contain_text("cannot be reached")
    page.get_by_role("button", name="Try again").click()

    row(page, "Aspirin").locator(".tick").click()
    page.route("**/_feedback", lambda route: route.abort(), times=1)
    page.keyboard.press("s")
    expect(page.locator("#toast")).to_contain_text("Not saved")
    page.once("dialog", lambda asked: asked.dismiss())
    page.keyboard.press("t")
    paste(page, "Another text")
    page.get_by_role("button", name="Back to the review").click()
    assert kept(page) == {"Myocardial Infarction", "Humans"}
    page.keyboard.press("s")
    expect(page.locator("#save")).to_have_text("Saved")


def test_a_file_with_other_column_names_can_be_read_again(page):
    upload(page, "mine.csv", b"Nr,Summary\n1,Asthma with wheeze\n")
    expect(page.locator("#read-error")).to_contain_text("'Nr', 'Summary'")
    page.get_by_label("Text column").fill("Summary")
    page.keyboard.press("Enter")
    expect(row(page, "Asthma")).to_be_visible()


def test_each_empty_state_says_what_to_do(listen, visit, trained_home, home):
    page = visit(listen())
    expect(page.locator("#stopped")).to_contain_text("labelkin index NAME FILE")
    with Collection.create("new") as collection:
        collection.index(corpus.documents(3), vocabulary=Vocabulary(corpus.LABELS))
    shutil.copytree(trained_home / "toy", home / "toy")
    page.reload()
    paste(page, " ")
    expect(page.locator("#start-error")).to_have_text("Paste or type a text first.")
    review(page)
    page.get_by_label("Collection").select_option("new")
    expect(page.locator("#label-notice")).to_contain_text("labelkin train new")
    page.locator("#add").focus()
    choose_from_picker(page, "Enter", "asth", "Asthma")


def test_on_a_dark_phone_the_evidence_is_a_sheet(toy, listen, visit):
    page = visit(listen(), color_scheme="dark", **PHONE)
    review(page, f"{HEART_ATTACK} {'ACGT' * 100}")
    expect(page.locator("body")).to_have_css("background-color", "rgb(18, 21, 21)")
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    expect(page.locator("#details")).to_be_hidden()
    row(page, "Aspirin").tap()
    page.get_by_role("button", name="Reject").tap()
    page.locator("#close-details").tap()
    assert kept(page) == {"Myocardial Infarction", "Humans"}
    expect(page.locator("#save")).to_be_in_viewport()
    page.locator("#theme").tap()
    expect(page.locator("body")).to_have_css("background-color", "rgb(246, 245, 241)")
