"""What the labelling page asks of a project: confirming, deleting, and the model's guesses."""

import shutil

import numpy as np
import pytest
from support import BICYCLES, ROOT, sheet_rows, write_csv

from cspc_jax import CspcError, Landscape
from cspc_jax.landscape.active_learning.guesses import guesses_of
from cspc_jax.landscape.evaluation import quality
from cspc_jax.landscape.labels.categories import text_of
from cspc_jax.landscape.labels.labelled import Labelled
from cspc_jax.landscape.page_state import state_of
from cspc_jax.landscape.project.folder import Folder
from cspc_jax.patents.record import Patent

ROWS = sheet_rows(BICYCLES)


@pytest.fixture
def label(bert, tmp_path):
    def label(rows=None, **options):
        file = rows and write_csv(tmp_path / "in.csv", rows)
        options |= {"encoder": bert, "max_tokens": 48, "method": "words"}
        return Landscape(tmp_path / "p").label(file, **options)

    return label


def first_key(session):
    return next(iter(session.project.patents))


def undo(session):
    session.undo(session.last_label("").round, "")


def test_a_confirmation_lasts_as_long_as_its_label(label):
    with label(ROWS) as session:
        key, last_round = first_key(session), session.project.history.before_last_round()
        with pytest.raises(CspcError, match="Another tab has made it brakes"):
            session.confirm(key, seen="drive", tab="")
        session.confirm(key, seen="brakes", tab="")
        assert session.project.history.before_last_round() == last_round
        session.rename(("brakes", ""), "stopping", "", joins=False)
        session.label(key, ["drive"], seen="stopping", tab="")
        assert not session.project.confirmed
        undo(session)
    with label(ROWS) as session:
        assert session.project.confirmed == {key}
    with label([ROWS[0] | {"labels": "locks"}, *ROWS[1:]]) as session:
        assert session.project.labels[key] == {"locks"} and not session.project.confirmed


def test_an_undone_label_is_not_among_the_last(label):
    with label(ROWS) as session:
        for key in list(session.project.unlabelled)[:3]:
            session.label(key, ["drive"], seen="", tab="")
        undo(session)
        assert session.project.history.before_last_round()[1] == 2


def test_each_row_of_a_confirmed_patent_keeps_its_own_label(label):
    twins = [ROWS[0] | {"id": "EP1234567A1", "labels": name} for name in ("brakes", "locks", "")]
    with label([*twins, *ROWS[1:]]) as session:
        before = session.project.history.row_labels
        session.confirm(first_key(session), seen="brakes; locks", tab="")
        assert session.project.confirmed and session.project.history.row_labels == before


def test_the_page_and_the_master_sheet_have_the_history_of_all_rows(label, tmp_path):
    twins = [ROWS[0] | {"id": "EP1234567A1", "labels": name} for name in ("brakes", "locks")]
    with label([*twins, *ROWS[1:]]) as session:
        session.label(key := first_key(session), ["drive"], seen="brakes; locks", tab="")
        steps = state_of(session, "useful", [key], "")["upcoming"][0]["history"]
    assert [step["label"] for step in steps] == ["brakes", "locks", "drive"]
    Landscape(tmp_path / "p").export(tmp_path / "out.csv")
    shown = " → ".join("{label} ({source}, {day})".format(**step) for step in steps)
    assert [row["label history"] for row in sheet_rows(tmp_path / "out.csv")[:2]] == [shown] * 2


def test_the_doubts_file_has_the_pages_guesses_but_no_confirmed_label(label, tmp_path, monkeypatch):
    def no_category(model):
        truth = model.rows.truth
        return quality.OutOfFold(np.where(truth, 0.1, 0.48), np.zeros_like(truth))

    for module in ("evaluation.quality", "session"):
        monkeypatch.setattr(f"cspc_jax.landscape.{module}.out_of_fold", no_category)
    with label(ROWS) as session:
        session.confirm(key := first_key(session), seen="brakes", tab="")
        doubts = session.doubtful()
    assert key in doubts and set(map(text_of, doubts.values())) == {"unsure"}
    Landscape(tmp_path / "p").report(
        tmp_path / "r.html", columns={"date": "id"}, quality=False, doubts=tmp_path / "d.html"
    )
    page = (tmp_path / "d.html").read_text()
    assert page.count("</span> unsure") == len(doubts) - 1 and "BIKE-001" not in page


@pytest.mark.parametrize("version", ["v1", "v2", "v3"])
def test_a_stored_project_takes_a_confirmation(version, tmp_path):
    folder = shutil.copytree(ROOT / f"tests/stored/{version}/landscape/default", tmp_path / "p")
    before = Folder.open(folder).project
    key = next(iter(before.labels))
    with Landscape(folder).label() as session:
        assert not session.project.confirmed
        session.confirm(key, seen=text_of(before.labels[key]), tab="")
    after = Folder.open(folder).project
    assert (after.confirmed, after.labels, after.patents) == ({key}, before.labels, before.patents)


def names(session):
    return [each.name for each in session.categories()]


def test_a_deleted_category_stays_away_unless_undo_needs_it(label):
    with label(ROWS, categories=["lights: lamps"]) as session:
        session.label(key := first_key(session), ["lights"], seen="brakes", tab="")
        with pytest.raises(CspcError, match="1 row"):
            session.delete_category(("lights", "lamps"))
        session.label(key, ["brakes"], seen="lights", tab="")
        session.delete_category(("lights", "lamps"))
        with pytest.raises(CspcError, match="deleted"):
            session.label(key, ["lights"], seen="brakes", tab="")
    with label() as session:
        assert "lights" not in names(session)
        undo(session)
        assert "lights" in names(session)
        undo(session)
        session.delete_category(("lights", ""))
        session.add_category("lamps", "")
        session.rename(("lamps", ""), "lights", "front and rear", joins=False)
        assert ("lights", "front and rear") in [
            (x.name, x.description) for x in session.categories()
        ]


def test_a_deleted_category_leaves_no_column_of_marks(label, tmp_path):
    rows = [{"title": x["title"], "brakes": int(x["labels"] == "brakes")} for x in ROWS]
    with label(rows, label_columns=["brakes"]) as session:
        session.add_category("lights", "")
        session.delete_category(("lights", ""))
    Landscape(tmp_path / "p").export(tmp_path / "out.csv")
    assert {"brakes", "lights"} & sheet_rows(tmp_path / "out.csv")[0].keys() == {"brakes"}


@pytest.mark.parametrize(("third", "far_from_all"), [([], "none"), (["a"], "unsure")])
def test_no_category_means_irrelevant_only_where_the_model_can_tell(third, far_from_all):
    rows = Labelled.from_labels(
        (Patent(title="x"), frozenset(x), "") for x in (["a"], ["b"], third)
    )
    scores = np.array([[0.55, 0.48], [0.48, 0.1], [0.2, 0.1]])
    guesses = guesses_of(scores, scores > 0.5, rows)
    assert list(map(text_of, guesses)) == ["a", "unsure", far_from_all]


def test_progress_is_the_status_and_counts_the_guesses_that_a_search_finds(label, tmp_path):
    with label([row for row in ROWS if row["labels"] != "none"]) as session:
        assert session.progress() == Landscape(tmp_path / "p").status()
        for row in session.progress()["counts"]:
            assert row["predicted"] == len(session.search("", "", row["name"], only_new=False))
