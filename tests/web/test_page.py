"""The classifier's page, in a browser."""

import itertools
import re
import threading
import zipfile

import openpyxl
import pytest
from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles
from playwright.sync_api import expect
from support import serving

from cspc_jax.downloads import titles
from cspc_jax.web.access import Access
from cspc_jax.web.app import _Task, create_app

TITLE = "Battery <script x>document.title='taken'<x"
DRAFT = f"""{TITLE}

Lithium cells drive an electric vehicle.

1. A battery.
2. The battery of claim 1, with a charger.
3. The battery of claim 1 or 2.
"""


@pytest.fixture(scope="module")
def address(ready):
    with serving(create_app(ready, 100_000, 64)) as client:
        yield str(client.base_url)


@pytest.fixture
def drop(page, address, tmp_path):
    page.goto(address)

    def drop(**contents):
        for name, content in contents.items():
            (tmp_path / f"{name}.csv").write_text(content)
        page.set_input_files("#file", [tmp_path / f"{name}.csv" for name in contents])

    return drop


def assert_fits(page):
    for media in ("print", "screen"):
        page.emulate_media(media=media)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_pasted_draft_and_its_reasons(page, address):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(address)
    page.keyboard.press("Tab")
    page.keyboard.insert_text(DRAFT)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#title")).to_have_text(TITLE)
    expect(page.locator("#origin")).to_contain_text("3 claims")
    expect(page.locator("#parts li li").last).to_contain_text("Depends on 1–2")
    assert "claim" not in page.locator("#parts mark").all_inner_texts()
    expect(page.locator("#parts mark").first).to_have_text("Battery")
    link = page.locator("#labels .assigned a").first
    expect(link).to_have_attribute("href", "https://ipcpub.wipo.int/?notion=scheme&symbol=H01M")

    page.get_by_label("Reasons for B60L").check()
    expect(page.locator("#reasons-heading")).to_have_text("What speaks for B60L")
    expect(page.locator("#parts")).to_contain_text("electric vehicle")
    assert any("vehicle" in text for text in page.locator("#parts mark").all_inner_texts())
    assert_fits(page)

    expect(page.locator("#stale")).to_be_hidden()
    page.fill("#draft", DRAFT + "4. A kite.")
    expect(page.locator("#stale")).to_be_visible()
    assert page.title() == "Patent classifier" and all(address in url for url in asked)


def test_several_files_with_warnings_beside_their_rows(page, drop):
    drop(a=f"id,title\n=1+1,{TITLE}\nb,\nc,EP1234567A1\n", b="id,title\nd,Gear shaft\n")
    rows = page.locator("#files tbody tr")
    expect(rows).to_contain_text([TITLE, "Not classified", "looks like a number", "Gear"])
    expect(rows.nth(2).locator(".warning")).to_be_visible()
    page.get_by_label("Explain c").click()
    expect(page.locator("#origin")).to_have_text("c · a.csv, row 4")
    expect(page.locator("#warnings")).to_contain_text("give its abstract or PDF")
    expect(page.locator("#warnings")).to_be_in_viewport()
    expect(page.locator("#labels")).to_be_hidden()
    page.get_by_text("Show its guesses").click()
    expect(page.locator("#labels")).not_to_contain_text("assigned")
    assert_fits(page)

    with page.expect_download() as download:
        page.get_by_text("Download as Excel").first.click()
    with download.value.path().open("rb") as file:
        header, first, *_ = openpyxl.load_workbook(file).active.values
    assert (header[:3], first[:2]) == (("id", "title", "Suggested IPC"), ("=1+1", TITLE))


def test_a_subclass_unfolds_and_the_menus_give_whole_codes(page, address):
    page.goto(address)
    page.fill("#draft", DRAFT)
    page.click("#classify")
    groups = page.locator("#labels > li", has_text="H01M").first.locator(".groups")
    expect(groups).to_contain_text(re.compile(r"H01M 10/00 \d+%, (likely|possible) \w+"))
    main_group = groups.locator("details", has_text="Subgroups of H01M 10/00")
    subgroup = main_group.locator("li a").first
    groups.evaluate(
        "(tree) => { tree.open = true; tree.querySelectorAll('details').forEach((x) => x.open = false) }"
    )
    expect(subgroup).to_be_hidden()
    main_group.locator("summary").press("Enter")
    expect(subgroup).to_be_visible()
    expect(subgroup).to_have_attribute("href", re.compile(r"wipo\.int.*symbol=H01M0010\d{6}$"))
    assert_fits(page)

    page.select_option("#scheme", "cpc")
    page.select_option("#level", "subgroup")
    expect(page.locator("#edition")).to_have_text("Subgroups of the CPC 2026.05.")
    expect(page.locator("#codes li")).to_have_count(5)
    expect(page.locator("#codes a").first).to_have_attribute("href", re.compile(r"CPC=\w+/\d+$"))
    expect(page.locator("#warnings")).to_contain_text("Trust the first code down to H01M")
    assert_fits(page)


def test_a_failed_drop_keeps_the_result_and_offers_its_columns(page, drop):
    drop(a="id,title\nd,Gear shaft\n")
    expect(page.locator("#title")).to_have_text("Gear shaft")
    drop(b="Nr,Thing\n7,Toy kite\n")
    expect(page.get_by_role("alert")).to_contain_text("the columns are Nr, Thing")
    expect(page.locator("#title")).to_be_visible()
    assert "--" not in page.inner_text("body")
    page.get_by_role("alert").get_by_label("Title").select_option("Thing")
    page.get_by_role("alert").get_by_text("Read again").click()
    expect(page.locator("#files tbody tr")).to_contain_text(["Gear shaft", "Toy kite"])


def test_an_image_and_a_list_of_numbers_get_a_next_step(page, drop, tmp_path):
    drop(a="Publication number,Applicant\nEP1234567A1,Acme\n")
    expect(page.get_by_role("alert")).to_contain_text("export them again with abstracts")
    expect(page.get_by_role("alert")).to_be_in_viewport()
    page.screenshot(path=tmp_path / "scan.jpg")
    page.set_input_files("#file", tmp_path / "scan.jpg")
    expect(page.get_by_role("alert")).to_contain_text("an image; run text recognition")
    expect(page.get_by_role("alert")).to_be_in_viewport()


@pytest.fixture
def hold(monkeypatch):
    """Holds up the work for which the test is true, until the event is set."""
    go, call = threading.Event(), _Task.__call__

    def hold(is_held):
        def held(task, entries):
            assert not is_held(task, entries) or go.wait(60)
            return call(task, entries)

        monkeypatch.setattr(_Task, "__call__", held)
        return go

    yield hold
    go.set()


def test_each_file_keeps_its_own_error(page, drop):
    drop(a="x,y\n1,2\n", b="v,w\n3,4\n", c="id,title\nd,Gear shaft\n")
    expect(page.locator("#files tbody tr")).to_have_count(1)
    alerts = page.get_by_role("alert")
    expect(alerts).to_contain_text(["a.csv", "b.csv"])
    alerts.first.get_by_label("Title").select_option("x")
    alerts.first.get_by_text("Read again").click()
    expect(page.locator("#files h2")).to_have_text(["c.csv", "a.csv"])
    page.get_by_label("Explain d").click()
    expect(page.locator("#title")).to_have_text("Gear shaft")
    expect(alerts).to_contain_text(["b.csv"])


def test_explaining_leaves_other_files_running(page, drop, hold):
    go = hold(lambda task, entries: entries[0].patent.title == "Toy kite")
    drop(a="id,title\nd,Gear shaft\n", b="id,title\ne,Toy kite\n")
    expect(page.locator("#status")).to_contain_text("b.csv")
    page.get_by_label("Explain d").click()
    go.set()
    expect(page.locator("#title")).to_have_text("Gear shaft")
    expect(page.locator("#files h2")).to_have_text(["a.csv", "b.csv"])


@pytest.mark.parametrize("ending", ["cancel", "failure"])
def test_the_menus_go_back_to_what_is_shown(page, drop, hold, ending):
    drop(a="title\nGear shaft\nToy kite\n")
    expect(page.locator("#files")).to_contain_text("Subclasses of the IPC 2026.01")
    hold(lambda task, entries: task.options.scheme == "cpc")
    if ending == "failure":
        page.route("**/classify-file*", lambda route: route.abort())
    page.select_option("#scheme", "cpc")
    if ending == "cancel":
        page.click("#cancel")
    expect(page.locator("#scheme")).to_have_value("ipc")
    expect(page.locator("#files")).to_contain_text("Subclasses of the IPC 2026.01")


def test_the_query_follows_the_ticks_and_the_words(page, address):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(address)
    page.fill("#draft", DRAFT)
    page.click("#classify")
    query = page.locator("#queries code").first
    expect(query).to_contain_text('ipc="H01M')
    assert "battery" not in page.inner_html("#queries").lower()
    while (ticked := page.locator("[name=search]:checked")).count():
        ticked.first.click()
    expect(page.locator("#queries")).to_contain_text("Tick a code")
    page.get_by_label("Search in B60L", exact=True).press("Space")
    page.fill("#search-words", '"<b>fast charger"')
    expect(query).to_have_text(wanted := 'ipc="B60L" AND ta="b fast charger"')
    page.get_by_label("Copy the query for Espacenet").click()
    expect(page.locator("#queries")).to_contain_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == wanted
    assert_fits(page)


def test_a_code_of_the_query_that_no_list_shows_can_be_unticked(page, address):
    def with_another_code(route):
        answer = route.fetch().json()
        answer["predictions"][0]["queries"]["codes"].append("A63H")
        route.fulfill(json=answer)

    page.route("**/explain", with_another_code)
    page.goto(address)
    page.fill("#draft", DRAFT)
    page.click("#classify")
    page.get_by_label("Search in A63H").uncheck()
    page.fill("#search-words", "charger")
    expect(page.locator("#queries")).to_contain_text("charger")
    expect(page.locator("#queries")).not_to_contain_text("A63H")


def test_the_chosen_subclass_alone_is_ringed_and_its_reasons_are_at_hand(page, address):
    page.goto(address)
    page.fill("#draft", DRAFT)
    page.click("#classify")
    cards = page.locator("#labels > li")
    cards.first.locator("[name=search]").first.check()
    cards.last.get_by_role("radio").check()
    expect(cards.first).to_have_css("outline-style", "none")
    expect(cards.last).to_have_css("outline-style", "solid")
    page.get_by_role("link", name="Go to its reasons").click()
    expect(page.locator("#reasons-heading")).to_be_in_viewport()
    page.set_viewport_size({"width": 1100, "height": 500})
    cards.last.evaluate("(card) => card.scrollIntoView({ block: 'end' })")
    expect(page.locator("#reasons-heading")).to_be_in_viewport()


def test_the_arrow_keys_go_through_a_menu(page, address):
    page.goto(address)
    page.fill("#draft", DRAFT)
    page.click("#classify")
    expect(page.locator("#title")).to_be_focused()
    page.focus("#level")
    for level in ("Main groups", "Subgroups"):
        page.keyboard.press("ArrowDown")
        expect(page.locator("#codes h3")).to_have_text(level)
        expect(page.locator("#level")).to_be_focused()


def test_a_button_fetches_the_titles(page, address, ready, tmp_path, monkeypatch):
    monkeypatch.setenv("CSPC_CACHE", str(tmp_path / "cache"))
    with zipfile.ZipFile(tmp_path / "titles.zip", "w") as archive:
        archive.writestr("h.txt", "H01M\tFROM THE LIST\nH01M0010000000\tListed group\n")
    stand_in = FastAPI()
    stand_in.mount("/", StaticFiles(directory=tmp_path))
    page.goto(address)
    page.fill("#draft", DRAFT)
    page.click("#classify")
    try:
        with serving(stand_in) as client:
            url = str(client.base_url.join("titles.zip"))
            monkeypatch.setattr(titles, "CPC_URL", url)
            monkeypatch.setattr(titles, "ipc_urls", lambda year: [url + ".gone"])
            page.click("#fetch-titles")
            expect(page.get_by_role("alert")).to_contain_text("HTTP 404")
            monkeypatch.setattr(titles, "ipc_urls", lambda year: [url])
            page.click("#fetch-titles")
            expect(page.locator("#labels")).to_contain_text("From the list")
        expect(page.locator("#labels")).to_contain_text("Listed group")
        expect(page.get_by_role("alert")).to_have_count(0)
    finally:
        ready.reload_titles()


def test_a_deep_tree_is_drawn_deep_and_a_stray_reference_is_flagged(page, address):
    chain = "".join(f"{n}. The kite of claim {n - 1}, with a tail.\n" for n in range(2, 13))
    page.goto(address)
    page.fill("#draft", f"Toy kite\n\nClaims\n1. A toy kite.\n{chain}13. The kite of claim 15.")
    page.click("#classify")
    expect(page.locator(".stray")).to_have_text("Cites claim 15, which does not come before it")
    expect(page.locator("#warnings")).to_contain_text("13 cites 15")
    lefts = [box.bounding_box()["x"] for box in page.locator("#parts details").all()[1:-1]]
    assert len(lefts) == 12 and lefts == sorted(set(lefts))
    assert_fits(page)


def test_a_long_file_shows_progress_and_can_be_cancelled(page, drop, hold):
    calls = itertools.count()
    go = hold(lambda task, entries: next(calls))
    drop(a="title\n" + "Gear shaft\n" * 50)
    expect(page.locator("#status")).to_have_text("a.csv: 1 of 50")
    page.click("#cancel")
    expect(page.locator("#working")).to_be_hidden()
    go.set()
    assert not page.inner_text("#errors") and not page.inner_text("#files")


def test_similar_patents_of_a_model_that_has_them(page, classifier):
    access = Access()
    with serving(create_app(classifier, 100_000, 64, access=access)) as client:
        page.goto(str(client.base_url.join(access.path)))
        page.fill("#draft", DRAFT)
        page.click("#classify")
        expect(page.locator("#similar li")).to_have_count(5)
