"""Which column a project reads each field from. All patents here are model-written."""

import json
from pathlib import Path

import pytest
from support import BICYCLES, sheet_rows, write_csv

from cspc_jax import Landscape
from cspc_jax.landscape.project.folder import Folder
from cspc_jax.landscape.project.headings import mean_the_same

ROWS = [
    {name: row[name] for name in ("id", "title", "abstract")}
    | {"labels": ("brakes", "locks")[n % 2]}
    for n, row in enumerate(sheet_rows(BICYCLES)[:8])
]
CODES = {"brakes": "B62L", "locks": "E05B"}
BELL = {"id": "XX7000001A1", "title": "Bell", "abstract": "A bell that rings by itself."}


def project():
    return Folder.open(Path("p")).project


def parts(name):
    return [row.parts.get(name) or "" for row in project().table.rows.values()]


def exported(landscape):
    landscape("export", "--out", "all.csv", "--overwrite")
    return sheet_rows("all.csv")


def coded(column):
    return [{name: row[name] for name in BELL} | {column: CODES[row["labels"]]} for row in ROWS]


def write_jsonl(name, rows):
    Path(name).write_text("\n".join(map(json.dumps, rows)))
    return name


@pytest.mark.parametrize("column", ["labels", "Topic"])
def test_labels_that_look_like_codes_are_no_codes(landscape, column):
    rows, flags = coded(column), ["--label-column", column] * (column != "labels")
    assert "--column" not in landscape("train", write_csv("a.csv", rows[:4]), *flags)
    assert "--column" not in landscape("train", write_csv("more.csv", rows[4:6]))
    Landscape("p").train(rows[6:])
    landscape("add", write_csv("b.csv", [BELL | {"IPC": "B62J 3/00"}]))
    back = exported(landscape)
    assert [row[column] for row in back] == [*(row[column] for row in rows), ""]
    assert back[-1]["IPC"] == "B62J 3/00" and parts("ipc") == [""] * 8 + [["B62J 3/00"]]


@pytest.mark.parametrize("keys", [5, 12])
def test_nested_records_keep_their_guessed_codes(landscape, keys):
    meta = {"meta": {f"k{n}": "x" for n in range(keys)}}
    rows = [
        meta
        | {"title": x["title"], "abstract": x["abstract"], "zz": "B62L 3/02", "labels": x["labels"]}
        for x in ROWS
    ]
    landscape("train", write_jsonl("a.jsonl", rows))
    assert parts("ipc") == [["B62L 3/02"]] * 8


def test_nested_records_keep_labels_that_look_like_codes(landscape):
    rows = [{"meta": {"by": "Ann"}} | row for row in coded("Topic")]
    landscape("train", write_jsonl("a.jsonl", rows[:4]), "--label-column", "Topic")
    landscape("train", write_jsonl("b.jsonl", rows[4:]))
    assert [row["Topic"] for row in exported(landscape)] == [row["Topic"] for row in rows]
    assert not any(parts("ipc"))


def test_a_chosen_column_is_read_for_rows_that_the_project_has(landscape):
    facts = {"date": "2020", "Lodged": "1999", "applicant": "Old Ltd", "Holder now": "New Ltd"}
    landscape("train", write_csv("a.csv", [row | facts for row in ROWS]))
    flags = "--column", "applicant=Holder now", "--column", "date=Lodged"
    landscape("report", "a.csv", *flags, "--no-quality", "--out", "r.html")
    page = Path("r.html").read_text()
    assert '"row">1999<' in page and "New Ltd" in page and "Old Ltd" not in page
    assert set(parts("date")) == {"2020"}
    landscape("train", *flags)
    assert (set(parts("date")), project().field_columns["date"]) == ({"1999"}, "Lodged")


@pytest.mark.parametrize("has_ids", [True, False])
def test_a_wrong_column_can_be_corrected(landscape, has_ids):
    rows = [
        row | {"id": row["id"] * has_ids, "abstract": f"See file {n}.", "Foo": row["abstract"]}
        for n, row in enumerate(ROWS)
    ]
    landscape("train", write_csv("a.csv", rows))
    landscape("train", "a.csv", "--column", "abstract=Foo")
    assert project().field_columns["abstract"] == "Foo"
    landscape("train", "a.csv")
    assert parts("abstract") == [row["Foo"] for row in rows]
    assert [{name: row[name] for name in rows[0]} for row in exported(landscape)] == rows


def test_a_chosen_column_is_no_longer_another_field(landscape):
    rows = [{name.replace("abstract", "Description"): x for name, x in row.items()} for row in ROWS]
    landscape("train", write_csv("a.csv", rows))
    assert all(parts("abstract"))
    landscape("train", "a.csv", "--column", "description=Description")
    assert all(parts("description")) and not any(parts("abstract"))


def test_a_chosen_column_of_an_older_or_a_cut_sheet_reverts_nothing(landscape):
    rows = [
        {"id": id, "Head": name, "Text": f"{n}. A {name}.", "labels": name}
        for id, name in [("US7000001B2", "brake"), ("US7000002B2", "lock")]
        for n in (1, 2)
    ]
    flags = "--column", "title=Head", "--column", "claims=Text"
    landscape("train", write_csv("a.csv", rows), *flags)
    landscape("train", write_csv("a.csv", [row | {"Head": "New"} for row in rows]), *flags)
    landscape("train", write_csv("old.csv", rows[:1]), *flags)
    assert [(x.title, len(x.claims)) for x in project().patents.values()] == [("New", 2)] * 2


def test_a_filing_date_is_not_filed_as_a_publication_date(landscape):
    landscape("train", write_csv("a.csv", [x | {"Publication date": "2020-01-02"} for x in ROWS]))
    later = [{name: row[name] for name in BELL} for row in (ROWS[0], BELL)]
    landscape("add", write_csv("b.csv", [x | {"Filing date": "2018-03-04"} for x in later]))
    first, *_, last = ((x["Publication date"], x["Filing date"]) for x in exported(landscape))
    assert (first, last) == (("2020-01-02", "2018-03-04"), ("", "2018-03-04"))
    landscape("train", "all.csv")
    assert parts("date") == ["2020-01-02"] * 8 + ["2018-03-04"]


@pytest.mark.parametrize(
    ("field", "first", "second", "same"),
    [
        ("date", "Publication date", "公开日", True),
        ("date", "Publication date", "Grant date", False),
        ("date", "Publication date", "Publication year", False),
        ("date", "Publication date", "Priority date", False),
        ("date", "date", "Lodged", False),
        ("id", "id", "Application publication number", True),
        ("id", "Publication number", "Application number", False),
        ("title", "Title", "Heading", True),
        ("title", "Title (English)", "Title (original)", False),
        ("claims", "Claims", "First claim", False),
        ("applicant", "Applicant", "Current assignee", False),
        ("family", "Family ID", "INPADOC family ID", False),
    ],
)
def test_headings_that_mean_the_same(field, first, second, same):
    assert mean_the_same(field, first, second) == same


def test_a_commands_own_switches_are_no_options(tmp_path):
    with pytest.raises(TypeError, match="is_later_export"):
        Landscape(tmp_path / "p").train(ROWS, is_later_export=True)


def test_a_row_that_was_stored_with_its_abstracts_label_is_known_again(landscape, monkeypatch):
    rows = [{"abstract": f"Abstract: {row['abstract']}", "labels": row["labels"]} for row in ROWS]
    with monkeypatch.context() as earlier:
        earlier.setattr("cspc_jax.files.columns.fields.bare_abstract", lambda text, title: text)
        earlier.setattr("cspc_jax.files.columns.fields.without_label", lambda text: text)
        landscape("train", write_csv("a.csv", rows))
    assert parts("abstract")[0].startswith("Abstract:")
    landscape("train", write_csv("b.csv", rows[::-1]))
    assert len(exported(landscape)) == len(rows)
