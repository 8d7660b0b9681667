"""`cspc landscape`, from files to files."""

import csv
import itertools
import json
import shutil

import numpy as np
import openpyxl
import pytest
from support import BICYCLES, landscape_model, sheet_rows
from tqdm import tqdm

from cspc_jax.chunks import chunks
from cspc_jax.cli.main import main
from cspc_jax.training.trainer import Trainer


@pytest.fixture(scope="module")
def project(encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("landscape") / "project"
    assert main(["landscape", "train", str(BICYCLES), "--out", str(folder), *encoder]) == 0
    return folder


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """The layout of the paper's files. Only descriptions and codes tell the categories apart."""
    folder = tmp_path_factory.mktemp("released")
    with (folder / "set.csv").open("w", newline="") as file:
        names = (
            "Family Number,Patent Number,Kind Code,Title,Abstract,Claims,Description,CPC,IPC,labels"
        )
        rows = csv.writer(file)
        rows.writerow(names.split(","))
        for n in range(96):
            name, codes = [
                ("battery", ["H01M4/00", "H01M4/02"]),
                ("gear", ["F16H1/00", "F16H1/02"]),
            ][n // 6 % 2]
            rows.writerow(
                [
                    100 + n,
                    f"US{n}",
                    "A",
                    "a device",
                    "a device.",
                    "1. a device.",
                    f"a {name}.",
                    codes,
                    "",
                    [name],
                ]
            )
    for part, name in enumerate([*(f"split-{n}" for n in range(1, 6)), "test-split"]):
        (folder / f"{name}.txt").write_text("".join(f"{n}\n" for n in range(100 + part, 196, 6)))
    (folder / "titles.tsv").write_text("H01M4/00\t0\tbattery cell\nF16H1/00\t0\tgear shaft\n")
    return folder


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_sorted_sheets_keep_every_row_and_hold_no_formula(project, cspc, tmp_path, suffix):
    source, out = tmp_path / "in.csv", tmp_path / f"out{suffix}"
    source.write_text("title,=note\nHydraulic disc brake with a caliper and pads,=1+1\n,lost\n")
    assert cspc("landscape", "predict", "--model", project, source, "--out", out)[0] == 0
    first, second = sheet_rows(out)
    quote = "'" * (suffix == ".csv")
    assert (first["predicted"], first[f"{quote}=note"]) == ("brakes", f"{quote}=1+1")
    assert float(first["score: brakes"]) > 0.5 > float(first["score: locks"])
    assert second[f"{quote}=note"] == "lost" and "no title" in second["not sorted because"]
    if suffix == ".xlsx":
        assert openpyxl.load_workbook(out).active["B2"].data_type == "s"


def test_train_takes_back_what_next_wrote(project, encoder, cspc, tmp_path):
    todo = tmp_path / "todo.xlsx"
    command = ["landscape", "next", "--model", project, BICYCLES, "--count", 3, "--out", todo]
    assert cspc(*command)[0] == 0
    assert [row["labels"] for row in sheet_rows(todo)] == [None] * 3
    book = openpyxl.load_workbook(todo)
    book.active["A2"], book.active["A3"] = "Locks", "=lights"
    book.active["A3"].data_type = "s"
    book.save(todo)
    assert "has been changed since" in cspc(*command)[2]
    _, out, err = cspc("landscape", "train", BICYCLES, todo, "--out", tmp_path / "p", *encoder)
    assert "4 categories from 38 labelled rows" in out and "'=lights' has only 1 example" in err


def test_nothing_of_the_users_is_overwritten(project, encoder, cspc, tmp_path):
    mine = shutil.copy(BICYCLES, tmp_path)
    assert (
        "also an input" in cspc("landscape", "predict", "--model", project, mine, "--out", mine)[2]
    )
    assert "also an input" in cspc("landscape", "train", mine, "--out", tmp_path, *encoder)[2]
    (tmp_path / "new.csv").write_text("title\nKite\n")
    command = ["landscape", "predict", "--model", project, tmp_path / "new.csv", "--out", mine]
    assert "not known to have been written by cspc" in cspc(*command)[2]
    assert (tmp_path / "bicycles.csv").read_bytes() == BICYCLES.read_bytes()


def test_the_papers_files_and_baselines(released, encoder, cspc):
    methods = ["default", "words", "svm", "svm-codes", "keywords"]
    flags = [
        "--splits",
        released,
        "--code-titles",
        released / "titles.tsv",
        "--sizes",
        12,
        *encoder,
    ]
    _, out, _ = cspc(
        "landscape", "evaluate", released / "set.csv", "--json", *flags, "--method", *methods
    )
    results = json.loads(out)
    assert {name: row["macro_f1"] for name, row in results.items()} == dict.fromkeys(methods, 100)
    assert results["default"]["curve"]["12"]["micro_f1_spread"] == 0


def test_a_missing_title_list_is_named_before_any_method_runs(encoder, cspc, monkeypatch):
    monkeypatch.delattr("cspc_jax.landscape.evaluation.comparison.evaluate")
    flags = ["--code-titles", "no-such.zip", *encoder, "--method", "words", "svm-codes"]
    code, _, err = cspc("landscape", "evaluate", BICYCLES, *flags)
    assert code == 1 and "no title list no-such.zip" in err


def test_the_papers_files_as_a_dataset(released, cspc, tmp_path):
    import tensorflow_datasets as tfds

    out = cspc(
        "landscape", "dataset", released / "set.csv", "--splits", released, "--out", tmp_path
    )[1]
    splits = tfds.builder_from_directory(out.strip()).as_data_source()
    assert {name: len(split) for name, split in splits.items()} == dict.fromkeys(
        ["fold1", "fold2", "fold3", "fold4", "fold5", "test"], 16
    )
    row = splits["test"][1]
    assert (row["family"], row["description"], list(row["labels"])) == (b"111", b"a gear.", [1])


@pytest.mark.parametrize(
    "method",
    ["abstract+claims+description", "multihot", "text", "tfidf", "abstract+graph"],
)
def test_tmm_learns_from_each_input_and_ignores_batch_mates(
    released, encoder, cspc, tmp_path, method
):
    flags = ["--method", f"tmm:{method}", "--code-titles", released / "titles.tsv", *encoder]
    model = train_tmm(released, tmp_path, flags)
    scores, said = model.predict(model.rows.patents)
    np.testing.assert_equal(said, model.rows.truth)
    np.testing.assert_allclose(model.predict(model.rows.patents[7:8])[0], scores[7:8], atol=1e-5)


def test_tmm_fine_tunes_the_encoder_of_an_ipc_model(released, plus_run, tmp_path):
    flags = [
        "--method",
        "tmm:description",
        "--fine-tune",
        "--encoder",
        plus_run / "model",
        "--max-tokens",
        8,
    ]
    model = train_tmm(released, tmp_path, flags)
    before = model.estimator.resources.encoder.transformer.words.embedding[...]
    assert not np.array_equal(model.fitted.state["model.encoder.words.embedding"], before)
    assert model.predict(model.rows.patents[:3])[0].shape == (3, 2)


def test_fine_tuning_tmm_resumes_after_a_sigterm(released, bert, tmp_path, monkeypatch, cspc):
    monkeypatch.setenv("CSPC_CACHE", str(tmp_path / "cache"))
    flags = ["--method", "tmm:description", "--fine-tune", "--encoder", bert, "--max-tokens", 8]
    unbroken = train_tmm(released, tmp_path / "unbroken", flags).fitted.state
    steps, update = itertools.count(), Trainer.update
    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "update", lambda self, x, _: update(self, x, next(steps) == 11))
        code, _, err = cspc(
            "landscape", "train", released / "set.csv", "--out", tmp_path / "p", *flags
        )
    assert code == 1 and "The same command resumes" in err
    assert list(tmp_path.glob("cache/tmm/*/checkpoints/13"))
    np.testing.assert_equal(train_tmm(released, tmp_path / "p", flags).fitted.state, unbroken)
    assert not list(tmp_path.glob("cache/tmm/*"))


def train_tmm(released, folder, flags):
    with pytest.MonkeyPatch.context() as patch:  # Its summary would train five more.
        patch.setattr("cspc_jax.landscape.landscape.training_summary", str)
        command = ["landscape", "train", released / "set.csv", "--out", folder, *flags]
        assert main(list(map(str, command))) == 0
    return landscape_model(folder)


def test_training_again_reuses_the_projects_encoder_and_vectors(
    hub_bert, cspc, tmp_path, monkeypatch
):
    command = ["landscape", "train", BICYCLES, "--out", tmp_path / "p", "--max-tokens", 48]
    with monkeypatch.context() as patch:
        patch.setattr("cspc_jax.encoders.spec.local_or_hub", lambda *_: hub_bert)
        first = cspc(*command)[1]
    with monkeypatch.context() as patch:
        patch.delattr("cspc_jax.encoders.spec.EncoderSpec")
        assert cspc(*command)[:2] == (0, first)
    model = landscape_model(tmp_path / "p")
    np.testing.assert_equal(model.predict(model.rows.patents)[1], model.rows.truth)


def test_a_bar_inside_a_hidden_one_leaves_the_cursor_at_the_start_of_the_line(capsys, monkeypatch):
    monkeypatch.setattr("tqdm.std.time", itertools.count(step=5).__next__)
    for _ in tqdm(range(1), "Cross-validating", leave=False, delay=1000):
        assert list(chunks(range(3), 2, "Embedding")) == [[0, 1], [2]]
    shown = capsys.readouterr().err
    assert "Embedding" in shown and "Cross-validating" not in shown
    assert shown.endswith("\r")


def test_a_study_fine_tunes_only_tmm(cspc):
    code, _, err = cspc("landscape", "evaluate", BICYCLES, "--fine-tune", "--method", "words")
    assert code == 1 and "--fine-tune goes with --method tmm" in err
