"""The report's figures against an independent count, and its look. The patents are model-written."""

import collections
from pathlib import Path

import numpy as np
import pypdfium2
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect
from support import BICYCLES, sheet_rows, write_csv

from cspc_jax.landscape.evaluation import quality

NAMES = [f"{'a' * 30}category{letter * 30} of the client" for letter in "bcdefghijklm"]
SPELLINGS = ["Acme Corp.", "ACME CORPORATION [US]", "Acme Corp (1 Main St; Town, US)"]
DATES = {"11/11/97": 1997, "2001-02-03": 2001, "36161": 1999, "soon": None}
ROWS = [
    {
        "id": f"{['US', 'EP', 'JP'][n % 3]} {7000000 + n} A1",
        "title": row["title"] + " &lt;script&gt;alert(1)&lt;/script&gt;" * (n == 1),
        "date": list(DATES)[n % 4],
        "applicant": f"{SPELLINGS[n % 3]}; Owner{'x' * 60}{n % 20} Ltd",
        "family": 100 + n // 2,
        "labels": "; ".join({NAMES[n % 12], NAMES[n % 5]}) if n % 7 else "none",
    }
    for n, row in enumerate(sheet_rows(BICYCLES))
]
CHOPPED_WORDS = """() => {
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), chopped = [];
  while (texts.nextNode()) {
    for (const word of texts.currentNode.data.matchAll(/\\w+/g)) {
      const range = new Range();
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      if (range.getClientRects().length > 1) chopped.push(word[0]);
    }
  }
  return chopped;
}"""


@pytest.fixture
def report(landscape):
    landscape("train", write_csv("all.csv", ROWS))
    files = "all.csv", write_csv("again.csv", ROWS[1:9])
    landscape("report", *files, "--title", "Bikes & <b>", "--out", "r.html")
    return Path("r.html").resolve()


def test_the_figures_equal_an_independent_count(report, landscape):
    page = BeautifulSoup(report.read_text(), "lxml")
    relevant = [row for row in ROWS if row["labels"] != "none"]

    def shown(id):
        rows = [
            [cell.text for cell in row.select("th, td")] for row in page.select(f"#{id} tr")[1:]
        ]
        return {name: (int(count), int(kin)) for name, count, kin, _ in rows if count != "0"}

    def counted(groups_of):
        groups = collections.defaultdict(list)
        for row in relevant:
            for group in filter(None, groups_of(row)):
                groups[str(group)].append(row["family"])
        return {group: (len(families), len(set(families))) for group, families in groups.items()}

    assert shown("categories") == counted(lambda row: row["labels"].split("; "))
    assert shown("years") == counted(lambda row: [DATES[row["date"]]])
    assert shown("countries") == counted(lambda row: [row["id"][:2]])
    (_, acme), *others = shown("applicants").items()
    assert acme == (42, 25) and len(others) == 14
    assert set(others) < counted(lambda row: [row["applicant"].rpartition("; ")[2]]).items()
    undated = sum(row["date"] == "soon" for row in relevant)
    for text in (
        "42 of 50 patents are relevant, in 25 families",
        "58 rows for these 50 patents",
        "8 rows only repeat",
        "15 largest of 21",
        f"{undated} with no readable date",
        *SPELLINGS,
    ):
        assert text in page.text
    assert [a["href"] for a in page.select("nav a")] == [f"#{h['id']}" for h in page.select("h2")]
    assert page.h1.text == "Bikes & <b>" and len(page.select("script")) == 1
    assert page.select_one("#p1 a")["href"].endswith("pn%3DEP7000001A1")
    landscape("report", "--no-quality", "--out", "client.html")
    assert (
        "cross-validation" in page.text
        and "cross-validation" not in Path("client.html").read_text()
    )


def test_the_arrow_keys_move_over_the_map(report, page):
    page.goto(report.as_uri())
    chosen = page.locator("#map .chosen")
    page.press("#map", "ArrowRight")
    for key, axis, sign in [("Right", "cx", 1), ("Left", "cx", -1), ("Down", "cy", 1)]:
        before = float(chosen.get_attribute(axis))
        page.keyboard.press(f"Arrow{key}")
        assert sign * (float(chosen.get_attribute(axis)) - before) > 0
    assert page.inner_text("#pointed a") in chosen.text_content()
    page.keyboard.press("Tab")
    expect(page.locator("#pointed a")).to_be_focused()
    page.fill("#search", "ep7000001")
    for key in ("ArrowUp", "ArrowDown"):
        page.press("#map", key)
        assert chosen.get_attribute("data-row") == "p1"


def test_it_fits_a_phone_prints_its_colours_and_ties_the_list_to_the_map(report, page):
    page.goto(report.as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator("#patents tr[id]:visible").count() == 42
    page.fill("#search", "ep7000001")
    assert page.locator("#patents tr[id]:visible").count() == 1
    assert page.locator("#map circle:not(.faded)").get_attribute("data-row") == "p1"
    expect(page.locator("#map [data-row=p2]")).to_have_css("pointer-events", "none")
    page.fill("#search", "")
    page.locator("#map [data-row=p2]").dispatch_event("click")
    assert ROWS[2]["title"] in page.inner_text("#pointed")
    colours = page.locator("#categories i").evaluate_all(
        "bars => bars.map((bar) => bar.style.background.match(/\\d+/g).map(Number))"
    )
    sheet = pypdfium2.PdfDocument(page.pdf())[0].render(rev_byteorder=True).to_numpy()
    printed = set(map(tuple, np.unique(sheet[..., :3].reshape(-1, 3), axis=0).tolist()))
    assert len(set(map(tuple, colours)) & printed) == 12


def test_no_word_is_chopped_on_a_phone_or_in_print(landscape, page):
    names = [f"Electrohydrodynamic superconductivity, {word}" for word in "abcdefghijklm"]
    rows = [
        row
        | {"labels": names[n % 13], "date": str(1990 + n % 25)}
        | {"applicant": f"Forschungsgemeinschaft Telekommunikation {n % 9} GmbH"}
        for n, row in enumerate(ROWS)
    ]
    landscape("train", write_csv("all.csv", rows))
    landscape("report", "--out", "r.html")
    page.goto(Path("r.html").resolve().as_uri())
    for media, width in [("screen", 360), ("print", 680)]:  # A4, less its margins.
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 700})
        assert page.evaluate(CHOPPED_WORDS) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_doubtful_labels_are_all_listed_apart_and_lead_to_their_patents(
    landscape, page, monkeypatch
):
    monkeypatch.setattr(quality, "doubtful_rows", lambda *_: list(range(30)))
    rows = [row | {"labels": "none" if n % 2 else "bikes"} for n, row in enumerate(ROWS)]
    landscape("train", write_csv("all.csv", rows))
    assert "30 label(s) look wrong" in landscape("report", "--out", "r #1.html")
    client = BeautifulSoup(Path("r #1.html").read_text(), "lxml").text
    assert "look wrong" not in client and "that of “bikes”, and that of the irrelevant" in client
    landscape("report", "--out", "r #1.html", "--doubts", "mine.html")
    page.goto(Path("mine.html").resolve().as_uri())
    assert page.locator("#doubts a[href*=espacenet]").count() == 30
    row = page.locator("#doubts tr", has_text="Yours: irrelevant").last
    number = row.locator("a").first.inner_text()
    row.get_by_text("In the report").click()
    expect(page.locator("#patents .chosen")).to_contain_text(number)
    expect(page.locator("#patents .chosen")).to_be_in_viewport()
    assert "same file" in landscape("report", "--out=a.html", "--doubts=./a.html", code=1)


def test_a_category_may_have_the_name_of_a_dicts_method(landscape):
    names = {"brakes": "items", "locks": "keys"}
    rows = [row | {"labels": names.get(row["labels"], "none")} for row in sheet_rows(BICYCLES)]
    landscape("train", write_csv("all.csv", rows))
    # A category without patents has no entry among the terms.
    others = write_csv("others.csv", [row for row in rows if row["labels"] != "keys"])
    landscape("report", others, "--no-quality", "--out", "r.html")
    page = BeautifulSoup(Path("r.html").read_text(), "lxml")
    assert [x.text for x in page.select("#categories th[scope=row]")] == ["items", "keys"]
    assert [x.text for x in page.select("#terms .named")] == ["items"]
