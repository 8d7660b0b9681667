"""The labelling page in a browser, from a file without labels to a report."""

import contextlib
import re
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect
from support import BICYCLES, serving, sheet_rows, write_csv

from cspc_jax import CspcError, Landscape
from cspc_jax.landscape.estimators.default import Default
from cspc_jax.landscape.project.folder import Folder
from cspc_jax.web.access import Access
from cspc_jax.web.labelling import create_app

ROWS = sheet_rows(BICYCLES)
TRUTH = {row["id"]: row["labels"] for row in ROWS}


@contextlib.contextmanager
def labelling(*arguments):
    """It ends with a kill."""
    command = [sys.executable, "-m", "cspc_jax", "landscape", "label", *arguments]
    with subprocess.Popen(
        [*command, "--out=p", "--port=0"], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            yield next(line for line in server.stderr if line.startswith("Ready")).split()[-1]
        finally:
            server.kill()


def shown(page):
    return re.search(r"BIKE-\d+", page.inner_text("#patent"))[0]


def press(page, key, count):
    id = shown(page)
    page.keyboard.press(key)
    expect(page.locator("#tally")).to_contain_text(re.compile(f"^{count} of 50"))
    return id


def view(page, name):
    page.click(f"nav [data-view={name}]")


def test_from_an_unlabelled_file_to_a_report_with_a_kill_on_the_way(page, landscape, encoder):
    rows = [row | {"labels": "", "title": f"{row['title']} &lt;img src=x&gt;"} for row in ROWS]
    keys, given = {"brakes": "1", "drive": "2", "locks": "3", "none": "n", "": "u"}, {}
    with labelling(write_csv("in.csv", rows), *encoder) as address:
        page.goto(address)
        for name in ("brakes", "drive", "locks"):
            page.get_by_label("New category").fill(name)
            page.get_by_role("button", name="Add").click()
            expect(page.locator("#choices")).to_contain_text(name)
        view(page, "label")
        for count in range(1, 25):
            id = press(page, keys[TRUTH[shown(page)]], count)
            given[id] = TRUTH[id] or "unsure"
        mistake = press(page, "n", 25)
        page.reload()
        expect(page.locator("#tally")).to_contain_text("25 of 50")
        assert "<img src=x>" in page.inner_text("#patent") and not page.locator("img").count()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.keyboard.press("1")
    expect(page.locator("#error")).to_contain_text(re.compile("has stopped.*Not saved: BIKE"))

    with labelling() as address:
        page.goto(address)
        expect(page.locator("#tally")).to_contain_text("25 of 50")
        press(page, "z", 24)
        assert shown(page) == mistake
        page.keyboard.press("Shift+Digit1")
        page.keyboard.press("Shift+Digit3")
        given[press(page, "Enter", 25)] = "brakes; locks"

        view(page, "search")
        page.fill("#query", "bike-001 hydraulic")
        page.keyboard.press("Enter")
        expect(page.locator("#found")).to_contain_text("1 of 1 shown")
        page.click("#found .link")
        expect(page.locator("#patent")).to_be_visible()  # Until then it holds the last patent.
        assert shown(page) == "BIKE-001"
        expect(page.locator("#patent h2 mark").last).to_contain_text("brake")
        page.keyboard.press("2")
        expect(page.locator("#patent")).not_to_contain_text("BIKE-001")
        given["BIKE-001"] = "drive"
        view(page, "review")
        expect(page.locator("#doubtful")).to_contain_text("BIKE-001")

        view(page, "categories")
        page.get_by_label("Name").first.fill("stopping")
        page.get_by_role("button", name="Save").first.click()
        expect(page.locator("#choices")).to_contain_text("stopping")

        view(page, "progress")
        page.fill("#sample", "3")
        page.get_by_role("button", name="Start a new audit").click()
        expect(page.locator("#tally")).to_contain_text("audit has 3 of 3")
        for _ in range(3):
            assert "guess" not in page.inner_text("#patent")
            given[press(page, "n", len(given) + 1)] = "none"
        view(page, "progress")
        expect(page.locator("#metrics")).to_contain_text("3 of 3 random patents are read")

        origin, token = address.split("/?token=")
        for headers in (
            {"X-Token": ""},
            {"Origin": "http://127.0.0.1:1"},
            {"Sec-Fetch-Site": "cross-site"},
            {"Host": "example.test"},
        ):
            reply = httpx.post(
                f"{origin}/state", json={}, headers={"X-Token": token} | headers, trust_env=False
            )
            assert reply.status_code in (400, 403)
        assert "Another run" in landscape("train", "in.csv", code=1)

    landscape("export", "--out", "master.csv")
    kept = {r["id"]: set(r["labels"].split("; ")) for r in sheet_rows("master.csv") if r["labels"]}
    assert kept == {id: set(x.replace("brakes", "stopping").split("; ")) for id, x in given.items()}
    assert "0 label(s)" in landscape(
        "train", write_csv("old.csv", [rows[int(mistake[5:]) - 1] | {"labels": "brakes; locks"}])
    )
    landscape("report", "--out", "report.html")
    page.goto(Path("report.html").resolve().as_uri())
    sure = sum(label != "unsure" for label in given.values())
    expect(page.locator("#summary")).to_contain_text(f"{sure} were labelled by the analyst")


def test_a_wrong_label_is_offered_for_review_until_it_is_mended(page, landscape, encoder):
    rows = [ROWS[0] | {"labels": "drive"}, *ROWS[1:]]
    with labelling(write_csv("in.csv", rows), *encoder) as address:
        page.goto(address)
        expect(page.locator("#tally")).to_contain_text("36 of 50")
        view(page, "review")
        wrong = page.locator("#doubtful tr", has_text="BIKE-001")
        expect(wrong).to_contain_text(re.compile("You: drive.*Model: brakes"))
        wrong.locator(".link").click()
        expect(page.locator("#patent")).to_contain_text("Your label: drive. The model says: brakes")
        page.locator("#choices button", has_text="brakes").click()
        expect(page.locator("#patent")).not_to_contain_text("BIKE-001")
        view(page, "review")
        expect(page.locator("#doubtful")).not_to_contain_text("Checking")
        expect(wrong).to_have_count(0)


@pytest.fixture
def serve(bert, tmp_path):
    """Starts a session in this process, and gives it with the address of its page."""

    @contextlib.contextmanager
    def serve(rows=None, **options):
        access, file = Access(), rows and write_csv(tmp_path / "in.csv", rows)
        with (
            Landscape(tmp_path / "p").label(
                file, encoder=bert, max_tokens=48, **options
            ) as session,
            serving(create_app(session, access)) as client,
        ):
            yield session, f"{client.base_url}{access.path}"

    return serve


@pytest.fixture
def served(serve):
    with serve(ROWS) as both:
        yield both


def opened(page, address, id=None):
    page.goto(address)
    expect(page.locator("#patent")).to_contain_text("BIKE-")
    if id:
        view(page, "search")
        page.fill("#query", id)
        page.keyboard.press("Enter")
        expect(page.locator("#found")).to_contain_text("1 of 1 shown")
        page.click("#found .link")
        expect(page.locator("#patent")).to_be_visible()
    return page


def on_disk(tmp_path):
    project = Folder.open(tmp_path / "p").project
    labels = {
        project.patents[key].id: "; ".join(sorted(x)) or "none" for key, x in project.labels.items()
    }
    return {id: label for id, label in labels.items() if label != TRUTH[id]}


def test_a_stale_tab_changes_nothing(page, served, tmp_path):
    other = page.context.browser.new_page()
    id = shown(opened(page, served[1]))
    opened(other, served[1], id)
    press(page, "1", 37)
    other.keyboard.press("2")
    expect(other.locator("#error")).to_contain_text("Another tab has made it brakes")
    other.keyboard.press("z")
    expect(other.locator("#error")).to_contain_text("no label of this tab")
    assert on_disk(tmp_path) == {id: "brakes"}
    for tab, name in ((page, "stopping"), (other, "brakes")):
        view(tab, "categories")
        tab.get_by_label("Name").first.fill(name)
        tab.get_by_role("button", name="Save").first.click()
        expect(tab.locator("#choices")).to_contain_text("stopping")
    expect(other.locator("#error")).to_contain_text("Another tab has changed 'brakes'")


def test_a_failed_save_is_not_counted(page, served, tmp_path, monkeypatch):
    def full(*_):
        raise CspcError("The disk is full.")

    id = shown(opened(page, served[1]))
    with monkeypatch.context() as patch:
        patch.setattr("cspc_jax.landscape.project.folder.write_changes", full)
        page.keyboard.press("1")
        expect(page.locator("#error")).to_contain_text(f"The disk is full. Not saved: {id}")
        assert shown(page) == id
        page.reload()
        expect(page.locator("#tally")).to_contain_text("36 of 50")
    assert on_disk(tmp_path) == {}
    assert {press(page, "2", 37): "drive"} == on_disk(tmp_path)


def test_a_double_click_labels_one_patent(page, served, tmp_path):
    id = shown(opened(page, served[1]))
    page.locator("#choices button", has_text="locks").dblclick(delay=100)
    expect(page.locator("#last")).to_contain_text(f"Saved {id} as locks")
    assert on_disk(tmp_path) == {id: "locks"}


def test_no_key_is_dropped_during_a_slow_save(page, served, tmp_path):
    session, address = served
    opened(page, address)
    with session._lock:
        given = {
            press(page, key, 36): name
            for key, name in zip("123", ["brakes", "drive", "locks"], strict=True)
        }
        expect(page.locator("#last")).to_contain_text("Saving")
    expect(page.locator("#tally")).to_contain_text("39 of 50")
    assert on_disk(tmp_path) == given and len(given) == 3


def test_a_category_is_added_and_two_are_joined_only_if_agreed(page, served, tmp_path):
    opened(page, served[1], "BIKE-001").keyboard.press("Shift+Digit3")
    page.keyboard.press("Enter")
    expect(page.locator("#last")).to_contain_text("Saved BIKE-001")
    view(page, "categories")
    page.get_by_label("Name").last.fill("Drive.")
    with page.expect_event("dialog") as asked:
        page.once("dialog", lambda dialog: dialog.dismiss())
        page.get_by_role("button", name="Save").last.click()
    assert "Join “locks” into “drive”" in asked.value.message
    expect(page.get_by_label("Name").last).to_have_value("locks")
    assert on_disk(tmp_path) == {"BIKE-001": "brakes; locks"}


def test_search_hides_an_audits_answers_and_nothing_opens_without_the_token(served):
    session, address = served
    origin, token = address.split("/?token=")
    session.start_audit(5, replaces=False)
    with httpx.Client(base_url=origin, trust_env=False) as client:
        assert client.post("/search", json={}).status_code == 403
        keys = client.post("/search", json={"given": "-"}, headers={"X-Token": token}).json()
        rows = client.post("/rows", json={"keys": keys}, headers={"X-Token": token}).json()
        assert token not in client.get("/open/guess").headers["Location"]
    assert {row["key"] for row in rows if not row["answer"]} == session.blind()


def test_the_page_keeps_the_model_that_it_has_fitted(served, monkeypatch):
    session, fits, fit = served[0], [], Default.fit
    monkeypatch.setattr(Default, "fit", lambda *given: fits.append(1) or fit(*given))
    session.label(next(iter(session.project.unlabelled)), ["locks"], seen="", tab="")
    session.start_audit(3, replaces=False)
    session.close()
    assert len(fits) == 1


def test_a_key_just_after_undo_goes_to_the_patent_that_comes_back(page, served, tmp_path):
    session, address = served
    id = shown(opened(page, address))
    with session._lock:
        page.keyboard.type("1z2")
    expect(page.locator("#last")).to_contain_text(f"Saved {id} as drive")
    assert on_disk(tmp_path) == {id: "drive"}


def test_a_list_ends_and_undo_stays_within_it(page, served, tmp_path):
    opened(page, served[1], "BIKE-001").keyboard.press("2")
    expect(page.locator("#patent")).to_contain_text("The list is done")
    page.keyboard.press("3")
    page.click("#undo")
    expect(page.locator("#patent")).to_contain_text("BIKE-001")
    page.keyboard.press("3")
    expect(page.locator("#patent")).to_contain_text("The list is done")
    assert page.evaluate("document.activeElement.id") != "undo"
    assert on_disk(tmp_path) == {"BIKE-001": "locks"}


@pytest.mark.parametrize("width", [360, 1100])
def test_a_patent_opens_at_its_title_with_buttons_and_errors_in_view(page, serve, width):
    rows = [row | {"abstract": f"{row['abstract']} " * 60} for row in ROWS]
    page.set_viewport_size({"width": width, "height": 600})
    names = [f"a long name, number {n}" for n in range(20)]
    with serve(rows, categories=names, method="words") as (_, address):
        opened(page, address).evaluate("scrollTo(0, 900)")
        for name in ("irrelevant", "unsure", "Undo"):
            expect(page.get_by_role("button", name=name)).to_be_in_viewport(ratio=1)
        expect(page.locator("#patent h2")).not_to_be_in_viewport()
        press(page, "n", 37)
        expect(page.locator("#patent h2")).to_be_in_viewport(ratio=1)
        page.route("**/label", lambda route: route.abort())
        for place in (900, 0):
            page.evaluate(f"scrollTo(0, {place})")
            page.keyboard.press("n")
            for part in ("#error", "#patent h2"):
                expect(page.locator(part)).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_keyboard_keeps_its_place_and_a_held_enter_labels_once(page, served, tmp_path):
    opened(page, served[1]).keyboard.press("Tab")
    button = page.locator("#choices button", has_text="locks")
    button.focus()
    for _ in range(3):
        page.keyboard.down("Enter")
    expect(page.locator("#last")).to_contain_text("Saved")
    expect(button).to_be_focused()
    assert [*on_disk(tmp_path).values()] == ["locks"]


def search(page, query):
    page.fill("#query", query)
    page.keyboard.press("Enter")


def test_a_search_goes_on_past_its_first_rows_and_is_never_mixed_with_another(page, serve):
    rows = [
        {"id": f"BIKE-{n:03}", "title": f"Bell {n}", "Client": "Acme" if n % 2 else "Zenith"}
        for n in range(110)
    ]
    with serve(rows, categories=["bells"], method="words") as (_, address):
        view(opened(page, address), "search")
        search(page, "acme")
        expect(page.locator("#found")).to_contain_text("50 of 55 shown")
        page.fill("#query", "zenith")  # Typed, and not yet sent.
        page.get_by_role("button", name="Show more").click()
        expect(page.locator("#found td:first-child")).to_have_text([x["id"] for x in rows[1::2]])

        held = []
        page.route("**/search", lambda route: held.append(route), times=1)
        search(page, "zenith")
        expect(page.locator("#found")).to_have_text("Searching…")
        search(page, "bike-007")
        expect(page.locator("#found")).to_contain_text("1 of 1 shown")
        with page.expect_response("**/rows"):
            held[0].continue_()
        expect(page.locator("#found td:first-child")).to_have_text(["BIKE-007"])
        search(page, '"bell')
        expect(page.locator("#found")).to_have_text(re.compile("^A phrase lacks"))

        search(page, "acme")
        page.get_by_role("button", name="Bell 99").click()  # The last of those shown.
        expect(page.locator("#patent")).to_be_focused()
        expect(page.locator("#patent")).to_contain_text("Client: Acme")
        page.keyboard.press("1")
        expect(page.locator("#patent")).to_contain_text("BIKE-101")


def test_titles_the_query_and_the_categories_are_printed(page, served):
    view(opened(page, served[1]), "search")
    page.emulate_media(media="print")
    expect(page.locator("#found .link").first).to_be_visible()
    expect(page.locator("#query")).to_be_visible()
    page.emulate_media(media="screen")
    view(page, "categories")
    page.emulate_media(media="print")
    expect(page.get_by_label("Name").first).to_be_visible()


def test_mine_is_right_is_remembered_and_can_be_undone(page, serve):
    def review():
        view(page, "review")
        expect(page.locator("#doubtful")).to_contain_text("to review")
        return page.locator("#doubtful > div > table tr", has_text="BIKE-001")

    with serve([ROWS[0] | {"labels": "drive"}, *ROWS[1:]]) as (_, address):
        opened(page, address)
        review().locator(".link").press("Enter")
        expect(page.locator("#confirm")).to_be_visible()
        page.keyboard.press("Enter")
        expect(page.locator("#last")).to_contain_text("Saved BIKE-001 as drive, confirmed")
        page.keyboard.press("z")
        expect(page.locator("#patent")).to_contain_text("The model says: brakes")
        review().get_by_role("button", name="Mine is right").click()
        expect(page.get_by_role("button", name="Confirmed")).to_be_visible()
    with serve() as (_, address):
        opened(page, address)
        expect(review()).to_have_count(0)
        expect(page.locator("#doubtful details")).to_contain_text("BIKE-001")


def test_only_an_empty_category_can_be_deleted_and_a_refusal_keeps_what_was_typed(page, served):
    view(opened(page, served[1]), "categories")
    new, delete = page.get_by_label("New category"), page.get_by_role("button", name="Delete")
    new.fill("lights; bells")
    new.press("Enter")
    expect(page.locator("#error")).to_be_in_viewport()
    expect(new).to_have_value("lights; bells")
    expect(delete).to_have_count(0)
    new.fill("lights")
    new.press("Enter")
    expect(page.locator("#choices")).to_contain_text("lights")
    expect(new).to_be_focused()
    delete.click()
    expect(page.locator("#choices")).not_to_contain_text("lights")


def test_before_there_is_a_model_messages_speak_of_the_page(page, serve):
    with serve([row | {"labels": ""} for row in ROWS], examples=["BIKE-001"]) as (_, address):
        expect(opened(page, address, "BIKE-001").locator("#patent")).to_contain_text("(an example")
        view(page, "review")
        expect(page.locator("#doubtful")).to_contain_text("Under Label, give a category")
        view(page, "progress")
        page.get_by_role("button", name="Start a new audit").click()
        expect(page.locator("#error")).to_contain_text("Under Label, give a category")
        assert not re.search("--|`|cspc", page.text_content("main"))
