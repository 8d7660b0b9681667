"""A portfolio's report against its sheet. Nothing here depends on how well the model does."""

import collections
from pathlib import Path

import openpyxl
import pytest
from bs4 import BeautifulSoup
from support import SAMPLE, SHARED, needs_shared, sheet_rows, write_csv, write_lines

from cspc_jax import Patent, read_patents
from cspc_jax.classifier.options import Options
from cspc_jax.labels.technology_fields import field_of

PATENTS = list(read_patents(SAMPLE / "train.jsonl"))[::3]
CODED = [
    {
        "id": f"{['US', 'EP'][n % 2]}{2020000 + n}A1",
        "title": patent.title,
        "abstract": patent.abstract,
        "ipc": "; ".join([*patent.ipc, *["A61K 8/02", "H01L"] * (n % 8 == 1)]),
        "Publication Date": f"{2019 + n % 3}-05-06",
        "Earliest Priority Date": f"{2017 + n % 4}-01-02",
        "applicant": ["Kite Inc", "KITE INC [US]; Sail GmbH", "=Mast AB"][n % 3],
    }
    for n, patent in enumerate(PATENTS)
]
ROWS = [
    *(row | {"ipc": ""} if n % 2 == 0 else row for n, row in enumerate(CODED)),
    CODED[1],
    CODED[0] | {"id": "US3000001A1", "title": "", "abstract": ""},
    CODED[0] | {"id": "US3000002A1", "title": "?!", "abstract": "", "ipc": ""},
]


@pytest.fixture
def run(cspc, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, code=0):
        result, _, err = cspc(*arguments)
        assert result == code, err
        return err

    return run


def page_of(path):
    return BeautifulSoup(Path(path).read_text(), "lxml")


def bars(page, id):
    for note in page.select(".bars .note"):
        note.decompose()
    rows = page.select(f"#{id} > tr, #{id}-others > tr")
    return {row.th.text.strip(): int(row.td.text) for row in rows}


def counted(rows, column):
    return collections.Counter(x for row in rows for x in (row[column] or "").split("; ") if x)


def test_every_count_in_the_report_equals_the_sheets(run):
    run("predict", write_csv("in.csv", ROWS), "--out", "sheet.xlsx")
    run("portfolio", "in.csv", "--out", "r.html", "--tables", "tables.xlsx")
    page, sheet = page_of("r.html"), sheet_rows("sheet.xlsx")
    tabs = {tab.title: list(tab.values) for tab in openpyxl.load_workbook("tables.xlsx")}
    summary = {row[0]: row[1] for row in openpyxl.load_workbook("sheet.xlsx")["Summary"].values}
    placed = [
        row
        | {"year": row["Publication Date"][:4], "priority": row["Earliest Priority Date"][:4]}
        | {"office": row["id"][:2], "owners": row["applicant"].replace("KITE INC [US]", "Kite Inc")}
        for row in sheet
        if row["Technology field"]
    ]
    for id, tab, column in [
        ("categories", "Technology fields", "Technology field"),
        ("subclasses", "Subclasses", "Subclasses counted"),
        ("years", "Years", "year"),
        ("priority-years", "Priority years", "priority"),
        ("applicants", "Applicants", "owners"),
        ("countries", "Countries", "office"),
    ]:
        expected = counted(placed, column)
        assert bars(page, id) == {str(x[0]): x[1] for x in tabs[tab][1:]} == expected
        assert column not in sheet[0] or expected.items() <= summary.items()
    for which, (tab, column) in enumerate([("Years", "year"), ("Priority years", "priority")]):
        table = page.select(f"[data-dating='{which}'] .matrix tr")
        header, *body, _ = ([cell.text.strip() for cell in row.select("th, td")] for row in table)
        for at, year in enumerate(header[1:], start=1):
            expected = counted([row for row in placed if row[column] == year], "Technology field")
            assert {row[0]: int(row[at]) for row in body if row[at] != "–"} == expected
            cells = zip(tabs[tab][0][3:], tabs[tab][at][3:], strict=True)
            assert {field: count for field, count in cells if count} == expected
    predicted = counted(placed, "Counted from")["prediction"]
    assert 0 < predicted == len(placed) - 12 == summary["Of those, predicted"]
    assert dict(tabs["Totals"]).items() <= summary.items() and summary["Patents"] == 25
    assert [row["Counted from"] for row in sheet[-3:]] == ["an earlier row", None, "prediction"]
    for text in (
        "own codes: 12.",
        f"by a model: {predicted}.",
        f"too unsure: {25 - len(placed)}.",
        "The input has 27 rows for these 25 patents",
        "1 row only repeats",
        "1 row could not be read: no title, abstract or claims",
    ):
        assert text in page.text
    run("portfolio", "sheet.xlsx", "--out", "again.html")
    assert page_of("again.html").select_one("#summary") == page.select_one("#summary")


def test_own_codes_need_no_model_and_count_as_they_are_written(run):
    rows = [CODED[0] | {"ipc": "A61K 8/02; H01L; A61K 31/00"}]
    run("portfolio", write_csv("in.csv", rows), "--model=/never/opened", "--out", "r.html")
    page = page_of("r.html")
    assert bars(page, "subclasses") == {"A61K": 1, "H01L": 1}
    assert [*bars(page, "categories")] == [
        "Organic fine chemistry",
        "Pharmaceuticals",
        "Semiconductors",
    ]
    run("portfolio", "in.csv", "--ignore-codes", "--out", "r.html")
    assert "own codes: 0." in page_of("r.html").text


def test_the_workbook_corrects_the_applicants_and_is_not_overwritten(run):
    command = "portfolio", write_csv("in.csv", CODED), "--out", "r.html"
    run(*command, "--tables", "t.xlsx")
    book = openpyxl.load_workbook("t.xlsx")
    for written, name in book["Applicant names"].iter_rows(min_row=2):
        assert written.data_type == "s"
        name.value = "Kite Inc" if written.value == "=Mast AB" else name.value
    book.save("t.xlsx")
    run(*command, "--applicants", "t.xlsx")
    assert bars(page_of("r.html"), "applicants") == {"Kite Inc": 24, "Sail GmbH": 8}
    assert "has been changed" in run(*command, "--tables", "t.xlsx", code=1)
    assert "also an input" in run(*command, "--tables=t.xlsx", "--applicants=t.xlsx", code=1)
    assert "must end in .xlsx" in run(*command, "--tables", "t.csv", code=1)
    assert "gone.xlsx" in run(*command, "--applicants", "gone.xlsx", code=1)


def test_a_year_finds_exactly_its_patents(run, page):
    """Every number here has 2020 among its digits."""
    run("portfolio", write_csv("in.csv", CODED), "--out", "r.html")
    page.goto(Path("r.html").resolve().as_uri())
    shown = page.locator("#patents tr[id]:visible")
    page.fill("#search", "2020")
    assert shown.count() == 8 and "2020 by “Publication Date”" in page.inner_text("#count")
    page.select_option("#dating", index=1)
    assert shown.count() == 6 and "2020 by “Earliest Priority Date”" in page.inner_text("#count")
    assert page.is_visible("#priority-years") and not page.is_visible("#years")
    page.fill("#search", "")
    page.select_option("#year", "2018")
    page.select_option("#filter", label="Semiconductors")
    expected = [x for x in CODED if "H01L" in x["ipc"] and "2018" in x["Earliest Priority Date"]]
    assert shown.count() == len(expected) > 0


def test_a_split_subclass_gets_its_field_from_the_main_groups(ready):
    assay = Patent(
        title="Immunoassay", abstract="An antibody test strip detects a biomarker in blood."
    )
    [answer] = ready.stream([assay], Options(fields=True))
    assert "G01N" in answer.technology.subclasses and field_of("G01N") == "Measurement"
    assert "Analysis of biological materials" in answer.technology.fields
    assert "technology" not in ready.predict([assay])[0].to_dict()


def test_fewer_labels_leave_the_counts_alone(ready):
    def technologies(**options):
        return [x.technology for x in ready.stream(PATENTS, Options(fields=True, **options))]

    assert technologies(top=1) == technologies()
    assert technologies(top=1, level="subgroup") == technologies(level="group")


def test_our_suggestions_never_pass_for_a_rows_own_codes(run):
    rows = [{name: row[name] for name in ("id", "title", "abstract")} for row in CODED[:8]]
    run("predict", write_csv("in.csv", rows), "--out", "sheet.xlsx")
    run("portfolio", "sheet.xlsx", "--out", "r.html")
    summary = page_of("r.html").select_one("#summary").text
    assert "8 patents, in" in summary and "own codes: 0." in summary


@needs_shared
@pytest.mark.stress
def test_the_week_from_its_text_alone(run):
    week = read_patents(*(SHARED / f"data/uspto-week/{x}.jsonl.xz" for x in ("validation", "test")))
    file = write_lines(Path("week.jsonl"), (x.to_dict() | {"ipc": [], "cpc": []} for x in week))
    run("predict", file, "--out", "sheet.csv")
    run("portfolio", file, "--out", "r.html")
    page, sheet = page_of("r.html"), sheet_rows("sheet.csv")
    assert counted(sheet, "Counted from") == {"prediction": 1396}
    assert bars(page, "categories") == counted(sheet, "Technology field")
    assert bars(page, "subclasses") == counted(sheet, "Subclasses counted")
