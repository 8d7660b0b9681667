"""What a release wrote must open in every later one. Never regenerate `stored/`; add to it."""

import json
import shutil
from pathlib import Path

import pytest
from support import train

from cspc_jax import Classifier, Patent
from cspc_jax.config_schema import flatten
from cspc_jax.data.dataset import Dataset
from cspc_jax.landscape.project import Project
from cspc_jax.training.settings import load_config
from cspc_jax.training.workdir import are_results_of, read_results

STORED = Path(__file__).parent / "stored" / "v1"
PATENT = Patent("x", "Battery", "A cell with a cathode.", ["1. A cell.", "2. The cell of claim 1."])


def assert_predicts_as_it_did(model, name):
    expected = json.loads((STORED / "expected.json").read_text())[name]
    labels = Classifier.load(model).explain(PATENT).labels
    assert {label.symbol: label.score for label in labels} == pytest.approx(expected, abs=1e-4)


def test_dataset():
    test = Dataset.open(STORED / "dataset").splits["test"]
    assert (len(test), test[0].id, test.subclasses[0]) == (2, "SAMPLE-007", ("A01D",))
    assert test[0].edges.citations.tolist() == [[0, 0], [1, 1], [2, 2], [1, 0], [2, 0]]


@pytest.mark.parametrize("name", ["cspc", "cspc_plus"])
def test_model(name):
    assert_predicts_as_it_did(STORED / name / "model", name)


def test_checkpoint(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "copy"))
    shutil.rmtree("cspc/model")
    keys = flatten(json.loads(Path("cspc/run.json").read_text())["config"])
    train(load_config("cspc", keys), Path("cspc"))
    assert "0/2" not in capsys.readouterr().err
    assert_predicts_as_it_did("cspc/model", "cspc")


def test_scores_that_are_no_probabilities_are_not_called_unsure():
    [prediction] = Classifier.load(STORED / "cspc").predict([PATENT])
    assert prediction.labels[0].score < 0.25 and not prediction.unsure


@pytest.mark.parametrize(
    ("section", "message"), [("baseline", "a baseline's"), ("own", "are gone")]
)
def test_export_leaves_the_results_of_a_baseline_alone(tmp_path, cspc, section, message):
    run = json.loads((STORED / "cspc/run.json").read_bytes())
    run["config"][section] = {}
    (tmp_path / "run.json").write_text(json.dumps(run))
    shutil.copy(STORED / "cspc/results.json", tmp_path)
    code, _, err = cspc("export", tmp_path)
    assert code and message in err


def test_a_run_counts_as_finished_with_or_without_remat():
    results = read_results(STORED / "cspc")
    keys = flatten(results["config"])
    assert are_results_of(results, load_config("cspc", keys | {"encoder.remat": True}))
    assert not are_results_of(results, load_config("cspc", keys | {"blend.words": True}))


@pytest.mark.parametrize("name", ["default", "tmm"])
def test_landscape_project(name):
    project = Project.load(STORED / "landscape" / name)
    expected = json.loads((STORED / "landscape/expected.json").read_text())[name]
    scores = project.predict([Patent("x", "Disc brake", claims="1. A lever.", ipc="B62L 3/02")])[0]
    assert (len(project.rows), project.rows.categories) == (36, ["brakes", "drive", "locks"])
    assert scores[0].tolist() == pytest.approx(expected, abs=1e-4)
