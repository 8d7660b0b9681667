"""A project keeps patents and labels across commands. All patents here are model-written."""

import json
import os
import shutil
from pathlib import Path

import openpyxl
import pytest
from support import BICYCLES, sheet_rows, write_csv

from cspc_jax import CspcError, Landscape
from cspc_jax.landscape.project.examples import with_categories
from cspc_jax.landscape.project.folder import Folder
from cspc_jax.landscape.project.history import History
from cspc_jax.landscape.project.project import Project
from cspc_jax.storage.atomic import exclusive
from cspc_jax.storage.outputs import Output

ROWS = sheet_rows(BICYCLES)
UNLABELLED = [row | {"labels": ""} for row in ROWS]


def labels():
    project = Folder.open(Path("p")).project
    return {project.patents[key].id: sorted(label) for key, label in project.labels.items()}


def relabelled(path, changes, rows=None, column="labels"):
    rows = rows or sheet_rows(path)
    return write_csv(path, [row | {column: changes.get(row["id"], row[column])} for row in rows])


def test_a_correction_survives_an_older_sheet_in_any_order_and_under_any_name(landscape):
    relabelled("todo.csv", {"BIKE-003": "locks"}, ROWS[2:3])
    landscape("train", write_csv("master.csv", ROWS), "todo.csv")
    relabelled("master.csv", {"BIKE-003": "drive"})
    said = landscape("train", "master.csv", "todo.csv")
    assert "changes from locks (todo.csv) to drive (master.csv)" in said
    assert "stays drive (master.csv), although todo.csv still says locks" in said
    assert "although copy.csv still says" in landscape("train", shutil.copy("todo.csv", "copy.csv"))
    assert labels()["BIKE-003"] == ["drive"]


def test_one_sheet_drops_no_label_unless_asked(landscape):
    landscape("train", write_csv("master.csv", ROWS))
    assert "from 36 labelled rows" in landscape("train", write_csv("few.csv", ROWS[:5]))
    assert "is empty now" in landscape("train", relabelled("master.csv", {"BIKE-001": ""}))
    assert len(labels()) == 36
    assert "Set aside 34" in landscape("train", "few.csv", "--replace-labels")
    landscape("export", "--out", "all.csv")
    assert len(labels()) == 2
    assert sum("→ no label" in row["label history"] for row in sheet_rows("all.csv")) == 34


def test_the_master_sheet_goes_back_in_and_may_return_to_an_old_label(landscape):
    landscape("train", BICYCLES)
    landscape("train", relabelled("fix.csv", {"BIKE-001": "locks"}, ROWS[:1]))
    landscape("export", "--out", "master.csv")
    first = sheet_rows("master.csv")[0]
    assert (first["labels"], first["final label"], first["decided by"]) == ("locks", "locks", "you")
    said = landscape("train", relabelled("master.csv", {"BIKE-001": "brakes"}))
    assert "0 new patent(s) and 1 label(s)" in said and labels()["BIKE-001"] == ["brakes"]
    landscape("export", "--out", "again.csv")
    assert list(sheet_rows("again.csv")[0]) == list(first)


def test_predict_shows_the_projects_labels_and_leaves_the_files_own_alone(landscape):
    landscape("train", BICYCLES, relabelled("todo.csv", {"BIKE-003": "locks"}, ROWS[2:3]))
    before = labels()
    said = landscape(
        "predict", relabelled("in.csv", {"BIKE-001": "drive"}, ROWS), "--out", "out.csv"
    )
    assert "1 label(s) are not in the project" in said
    first, _, third, *_ = sheet_rows("out.csv")
    assert (first["labels"], first["final label"]) == ("drive", "brakes")
    assert (third["final label"], third["decided by"]) == ("locks", "you") and labels() == before


def test_columns_named_like_ours_survive_two_passes(landscape):
    landscape("train", BICYCLES)
    own = {"title": "A brake", "score: novelty": "4", "predicted": "2031", "final label": "mine"}
    landscape("predict", write_csv("in.csv", [own]), "--out", "once.csv")
    landscape("predict", "once.csv", "--out", "twice.csv")
    assert sheet_rows("twice.csv") == sheet_rows("once.csv")
    assert sheet_rows("twice.csv")[0].items() >= own.items()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (lambda name: {"stop": int(name == "brakes"), "go": int(name == "drive")}, ["stop"]),
        (
            lambda name: {"Part": name, "Size": "big" if name == "brakes" else "small"},
            ["big", "brakes"],
        ),
    ],
)
def test_marks_and_facets_are_written_as_they_are_read(landscape, cells, expected):
    columns = list(cells(""))
    rows = [{"id": r["id"], "title": r["title"]} | cells(r["labels"]) for r in ROWS if r["labels"]]
    landscape("train", write_csv("in.csv", rows), *(f"--label-column={name}" for name in columns))
    landscape("export", "--out", "master.xlsx")
    assert list(sheet_rows("master.xlsx")[0].items())[:4] == list(sheet_rows("in.csv")[0].items())
    before = labels()
    landscape("train", "master.xlsx", "--replace-labels")
    assert labels() == before and before["BIKE-001"] == expected


def on_the_page():
    return Landscape("p").label()


def key_of(session, id):
    return next(key for key, patent in session.project.patents.items() if patent.id == id)


def marks(rows, *names):
    return [
        {"id": r["id"], "title": r["title"]} | {n: int(r["labels"] == n) for n in names}
        for r in rows
        if r["labels"]
    ]


def test_an_old_copy_of_the_master_sheet_undoes_nothing(landscape):
    landscape("train", BICYCLES, "--empty-means-none")
    landscape("export", "--out", "master.csv")
    old = sheet_rows("master.csv")
    with on_the_page() as session:
        session.label(key_of(session, "BIKE-003"), ["drive"], seen="none", tab="")
    landscape("export", "--out", "master.csv")
    said = landscape("train", write_csv("master.csv", old), write_csv("copy.csv", old))
    assert said.count("stays drive (the page)") == 2 and "is not read" not in said
    assert "'final label' is not read" in landscape(
        "train", relabelled("copy.csv", {"BIKE-001": "locks"}, column="final label")
    )


def test_an_older_export_saved_over_a_newer_one_reverts_nothing(landscape):
    landscape("train", BICYCLES)
    landscape("export", "--out", "master.csv")
    old = sheet_rows("master.csv")
    landscape("train", relabelled("master.csv", {"BIKE-001": "locks"}))
    landscape("export", "--out", "master.csv", "--overwrite")
    landscape("train", relabelled("master.csv", {"BIKE-002": "locks"}))
    said = landscape("train", relabelled("master.csv", {"BIKE-003": "locks"}, old))
    assert said.count("stays locks") == 2
    assert [labels()[f"BIKE-00{n}"] for n in (1, 2, 3)] == [["locks"]] * 3


def test_a_restored_copy_reverts_nothing_but_a_typed_label_does(landscape):
    landscape("train", BICYCLES)
    landscape("export", "--out", "master.csv")
    before = labels()
    os.utime(shutil.copy("master.csv", "backup.csv"), (1e9, 1e9))
    landscape("train", relabelled("master.csv", {"BIKE-001": "drive"}))
    landscape("train", relabelled("master.csv", {"BIKE-001": before["BIKE-001"][0]}))
    assert labels() == before
    landscape("train", relabelled("master.csv", {"BIKE-001": "drive"}))
    assert "stays drive" in landscape("train", shutil.copy2("backup.csv", "master.csv"))
    assert labels() == before | {"BIKE-001": ["drive"]}


def test_a_sheet_speaks_only_of_its_own_columns(landscape):
    landscape(
        "train",
        write_csv("m.csv", marks(ROWS, "brakes", "drive")),
        "--label-column=brakes",
        "--label-column=drive",
    )
    landscape("train", write_csv("l.csv", marks(ROWS, "locks")), "--label-column=locks")
    landscape("train", write_csv("d.csv", marks(ROWS, "drive")))
    expected = {row["id"]: sorted({row["labels"]} - {"none"}) for row in ROWS if row["labels"]}
    assert labels() == expected
    with on_the_page() as session:
        session.rename(("locks", ""), "brakes", "", joins=True)
        session.add_category("lights", "")
    assert "0 label(s)" in landscape("train", "l.csv", "m.csv")
    assert labels() == {id: ["brakes"] if x == ["locks"] else x for id, x in expected.items()}
    with pytest.raises(CspcError, match="'locks' means 'brakes'"), on_the_page() as session:
        session.rename(("drive", ""), "locks", "", joins=True)


def test_columns_that_are_not_the_projects(landscape):
    landscape("train", BICYCLES)
    before = labels()
    theirs = [{"id": r["id"], "title": r["title"], "Category": "Granted"} for r in ROWS]
    assert "has no labels under “labels”" in landscape("add", write_csv("export.csv", theirs))
    assert "would leave no label" in landscape("train", "export.csv", "--replace-labels", code=1)
    assert labels() == before and len(Folder.open(Path("p")).project.patents) == 50
    landscape("train", write_csv("mine.csv", [theirs[0] | {"Category": "locks"}]))
    assert labels() == before | {"BIKE-001": ["locks"]}


def test_a_start_from_nothing_in_sheets(landscape):
    said = landscape("start", write_csv("in.csv", UNLABELLED), "--category", "pots, pans: to cook")
    assert "50 patents, 0 labelled" in said and "brake" in said
    landscape("next", "--count", 6, "--out", "todo.xlsx")
    book = openpyxl.load_workbook("todo.xlsx")
    sheet, [rule] = book.active, book.active.data_validations.dataValidation
    assert (sheet["A1"].value, sheet["D1"].value, str(rule.sqref)) == (
        "labels",
        "abstract",
        "A2:A7",
    )
    assert sheet["D2"].alignment.wrap_text and rule.formula1 == "choices!$A$1:$A$3"
    assert [cell.value for cell in book["choices"]["A"]] == ["pots, pans", "none", "unsure"]
    sheet["A2"], sheet["A3"] = "none", "unsure"
    book.save("todo.xlsx")
    assert "They don't differ yet" in landscape("train", "todo.xlsx")
    assert "nothing to learn from" in landscape("report", "--out", "r.html", code=1)
    landscape("next", "--count", 50, "--out", "more.csv")
    more = sheet_rows("more.csv")
    assert len(more) == 48
    said = landscape("train", relabelled("more.csv", {more[0]["id"]: "yes", more[1]["id"]: "no"}))
    assert "1 categories from 3 labelled rows" in said and labels()[more[0]["id"]] == ["pots, pans"]


def test_a_start_from_known_patents(landscape):
    write_csv("known.csv", [{"id": "XX7000001B2", "title": "A drum brake"}])
    flags = ["--example", "bike 001", "--example", "known.csv"]
    landscape("start", write_csv("in.csv", UNLABELLED), *flags)
    landscape("train", "--example", "drums=XX7000001")
    assert labels() == {"BIKE-001": ["relevant"], "XX7000001B2": ["drums", "relevant"]}
    landscape("next", "--strategy", "likely", "--count", 3, "--out", "todo.csv")
    assert all("brak" in str(row).lower() for row in sheet_rows("todo.csv"))
    assert "neither a file nor" in landscape("train", "--example", "drums=XX1", code=1)


def test_next_months_export(landscape):
    old = [
        r | {"id": f"XX{7000000 + n}A1", "family": n + 1, "state": "filed"}
        for n, r in enumerate(ROWS)
    ]
    landscape("train", write_csv("may.csv", old))
    new = [
        {
            "Publication number": f"XX {number} A1",
            "Invention title": title,
            "Family ID": family,
            "state": state,
        }
        for number, title, family, state in [
            (7000000, "Bleeding a brake", 1, "filed"),
            (7000001, old[1]["title"], 2, "granted"),
            (7000003, old[3]["title"], 4, "filed"),
            (8000000, "Tool-free bleeding of a hydraulic brake", 5, "filed"),
            (8000001, "Cable lock against theft", 99, "filed"),
        ]
    ]
    said = landscape("add", write_csv("june.csv", new), "--out", "news.csv")
    assert (
        "2 patent(s) are new, 1 of them in known families. 2 have changed, and 1 have not. 47"
        in said
    )
    news = sheet_rows("news.csv")
    assert [row["news"] for row in news] == [
        "new, in a known family",
        "new",
        "changed: title",
        "changed: state",
    ]
    assert (news[0]["decided by"], news[2]["labels"], news[2]["abstract"]) == (
        "model",
        "brakes",
        old[0]["abstract"],
    )
    landscape("train", "may.csv")
    landscape("export", "--out", "master.csv")
    assert sheet_rows("master.csv")[0]["title"] == "Bleeding a brake"
    assert "Read 52 patents, skipped 0" in landscape("train", "master.csv")


def test_an_audit_in_sheets_and_the_last_round(landscape):
    landscape("train", BICYCLES)
    landscape("export", "--out", "before.csv")
    answers = {r["id"]: r["predicted"] for r in sheet_rows("before.csv") if not r["labels"]}
    landscape("audit", "--count", 99, "--out", "audit.csv")
    assert "predicted" not in sheet_rows("audit.csv")[0] and len(sheet_rows("audit.csv")) == 14
    brakes = [id for id, answer in answers.items() if answer == "brakes"]
    landscape("train", relabelled("audit.csv", answers | {brakes[0]: "locks"}))
    found = {row["name"]: row for row in status(landscape)["audit"]["findings"]}
    assert found["brakes"]["precision"]["value"] == round(100 - 100 / len(brakes))
    assert found["locks"]["recall"]["value"] < 100 == found["any category"]["recall"]["value"]
    assert "14 of 14 random patents are read" in landscape("status")
    assert "replaces the last one's" in landscape("audit", "--out", "again.csv", code=1)


def test_an_audit_and_a_file_each_need_their_own_flag_to_be_replaced(landscape):
    landscape("train", BICYCLES)
    landscape("audit", "--count", 3, "--out", "a.csv")
    landscape("train", relabelled("a.csv", {row["id"]: "none" for row in ROWS}))
    again = "audit", "--count", 5, "--out", "a.csv"
    assert "--replace-audit" in landscape(*again, "--overwrite", code=1)
    assert "--overwrite" in landscape(*again, "--replace-audit", code=1)
    assert status(landscape)["audit"]["read"] == len(sheet_rows("a.csv")) == 3
    landscape(*again, "--overwrite", "--replace-audit")
    assert status(landscape)["audit"]["drawn"] == 5


def test_an_audit_stays_if_the_next_ones_sheet_cannot_be_written(landscape, monkeypatch):
    def fail(*_):
        raise CspcError("The disk is full.")

    landscape("train", BICYCLES)
    landscape("audit", "--count", 3, "--out", "audit.csv")
    monkeypatch.setattr(Output, "write", fail)
    assert "disk is full" in landscape("audit", "--count", 5, "--out", "again.csv", code=1)
    assert status(landscape)["audit"]["drawn"] == 3


def test_a_category_flag_can_name_a_facets_category():
    project = Project().with_history(History().declaring("Product: other"))
    texts = ["product:  other", "Product: other: the rest; say 1:2", "locks: of all kinds"]
    assert [(x.name, x.description) for x in with_categories(project, texts).history.known] == [
        ("Product: other", "the rest; say 1:2"),
        ("locks", "of all kinds"),
    ]


def test_the_count_of_answers_that_the_last_round_changed(landscape):
    landscape("train", write_csv("few.csv", ROWS[:5] + UNLABELLED[5:]))
    landscape("export", "--out", "before.csv")
    landscape("train", BICYCLES)
    landscape("export", "--out", "after.csv")
    pairs = zip(sheet_rows("before.csv"), sheet_rows("after.csv"), strict=True)
    changed = sum(a["predicted"] != b["predicted"] for a, b in pairs if not b["labels"])
    assert changed and status(landscape)["last_round"] == {"labels": 34, "changed": changed}


def status(landscape):
    return json.JSONDecoder().raw_decode(landscape("status", "--json"))[0]


def test_one_command_changes_a_project_at_a_time(landscape):
    landscape("train", BICYCLES)
    with exclusive(Path("p")):
        assert "Another run is using p" in landscape("train", BICYCLES, code=1)
        landscape("export", "--out", "master.csv")


@pytest.mark.parametrize("step", range(3))
def test_a_cut_at_any_write_loses_no_label(landscape, monkeypatch, step):
    landscape("train", write_csv("few.csv", ROWS[:9]))
    before, replace, steps = labels(), Path.replace, iter(range(99))

    def failing(self, target):
        if next(steps) >= step:
            raise KeyboardInterrupt
        return replace(self, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", failing)
        landscape("train", BICYCLES, "--method", "words", code=130 if step < 2 else 0)
    assert labels().items() >= before.items()
    landscape("export", "--out", "master.csv")
    assert "from 36 labelled rows" in landscape("train", BICYCLES)


def test_a_refused_file_leaves_no_trace(landscape):
    assert "all different" in landscape("train", BICYCLES, "--label-column", "title", code=1)
    assert not Path("p").exists()
    landscape("train", BICYCLES)
    before = labels()
    relabelled("bad.csv", {"BIKE-001": "locks", "BIKE-002": "none; drive"}, ROWS)
    assert "both none and drive" in landscape("train", "bad.csv", code=1) and labels() == before
