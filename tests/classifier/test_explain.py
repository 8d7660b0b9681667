import dataclasses
import json

import numpy as np
from support import SAMPLE, quick_config, train

from cspc_jax import Classifier, Patent, read_patents
from cspc_jax.config_schema import BlendSettings
from cspc_jax.labels.captions import our_captions
from cspc_jax.labels.scheme import Scheme
from cspc_jax.training.second_stage.words import fit_words

CLAIMS = ["1. A battery with an electrode.", "2. The battery of claim 1, with a layer."]
PATENT = Patent("x", "Battery", "A cell with a cathode.", CLAIMS)


def test_an_explanation_changes_no_label(classifier):
    assert classifier.explain(PATENT).labels == classifier.predict([PATENT])[0].labels


def test_words_and_parts_speak_for_a_subclass(ready):
    patent = Patent(
        title="Battery pack for an electric vehicle",
        abstract="Lithium cells lie on a cooling plate in a battery pack of an electric vehicle.",
        claims="1. A battery pack with lithium cells. 2. The thing of claim 1, being the same.",
    )
    explanation = ready.explain(patent).explanation
    subclasses = {subclass.symbol: subclass for subclass in explanation.subclasses}
    assert subclasses["H01M"].words[0].text == "battery"
    assert "lithium cells" in subclasses["H01M"].phrases
    assert subclasses["B60L"].words[0].text in ("electric", "vehicle")
    *telling, empty = (part.evidence["H01M"] for part in explanation.parts)
    assert min(telling) > 0 == empty


def test_the_word_model_without_a_word(classifier):
    words = classifier.model.blend.words
    whole, lacking = words.without_each("battery electrode layer", ["", "battery"])
    np.testing.assert_allclose(
        [whole, lacking], words(["battery electrode layer", "electrode layer"]), atol=1e-6
    )
    assert np.abs(whole - lacking).max() > 0.01


def test_a_model_without_a_word_model_marks_words(tuned_run):
    subclasses = Classifier.load(tuned_run).explain(PATENT, top=12).explanation.subclasses
    marked = {word.text for subclass in subclasses for word in subclass.words}
    assert marked and marked <= {"battery", "cell", "cathode", "electrode", "layer", "claim"}


def test_selected_claims_paths_and_similar_patents(classifier):
    patent = next(read_patents(SAMPLE / "train.jsonl"))
    explanation = classifier.explain(patent).explanation
    claims = explanation.parts[2:]
    assert [claim.parents for claim in claims] == [(), (1,), (1,), (3,)]
    assert (
        sum(claim.selected for claim in claims)
        == sum(bool(claim.evidence) for claim in claims)
        == 3
    )
    assert (explanation.similar[0].id, explanation.similar[0].codes) == (patent.id, patent.ipc)
    best = explanation.subclasses[0]
    assert [(step.symbol, step.title) for step in best.path[:2]] == [
        ("A", "Everyday needs"),
        ("A01", "Farming"),
    ]
    assert (best.groups[0].symbol, best.groups[0].scheme) == ("A01D 34/00", "IPC")


def test_a_hint_without_a_title_has_our_caption(classifier):
    groups = classifier.model.main_groups
    untitled = dataclasses.replace(groups, titles=[""] * len(groups.titles))
    model = dataclasses.replace(classifier.model, main_groups=untitled)
    patent = next(read_patents(SAMPLE / "train.jsonl"))
    group = Classifier(model).explain(patent).explanation.subclasses[0].groups[0]
    assert (group.title, group.title_source) == (our_captions()[group.symbol], "model-written")


def test_the_command_line_explains(plus_run, cspc):
    command = ["predict", "--model", plus_run, SAMPLE / "test.jsonl", "--explain"]
    assert cspc(*command)[1].count("Similar training patents") == 12
    first = json.loads(cspc(*command, "--format=jsonl")[1].splitlines()[0])
    assert list(first["explanation"]) == ["subclasses", "parts", "similar"]


def test_a_subclass_without_patents_is_learned_from_the_scheme(bert, tmp_path):
    (tmp_path / "ipc.txt").write_text((SAMPLE.parent / "titles.txt").read_text() + "A63H\tToys\n")
    (tmp_path / "cpc.txt").write_text(
        "A63H27/00\t0\tToy kites\nA63H99/00\t0\t{Kites with strings}\nF05D1/00\t0\tCPC only\n"
    )
    keys = {"data.titles": tmp_path / "ipc.txt", "data.group_titles": tmp_path / "cpc.txt"}
    classifier = Classifier.load(
        train(quick_config(bert, "cspc_plus:frozen", keys), tmp_path / "run")
    )
    prediction = classifier.explain(Patent(title="Toy kites"))
    assert prediction.labels[0].symbol == "A63H" and len(classifier.labels) == 13
    groups = prediction.explanation.subclasses[0].groups
    assert {(group.symbol, group.scheme) for group in groups} == {
        ("A63H 27/00", "CPC"),
        ("A63H 99/00", "CPC"),
    }


def test_the_word_model_is_ridge_regression():
    documents = [
        "gear shaft",
        "gear teeth",
        "shaft bearing",
        "cell anode",
        "anode foil",
        "cell foil",
        "teeth bearing",
    ]
    targets = Scheme.from_symbols(["F16H", "H01M"]).indicators(
        [["F16H"]] * 3 + [["H01M"]] * 3 + [["F16H"]]
    )
    emphasis = np.array([1, 1, 1, 1, 1, 0.5, 0.5], np.float32)
    model = fit_words(lambda: documents, targets, emphasis, BlendSettings(word_weights=100))
    x = model.terms(documents).toarray()
    exact = np.linalg.solve(
        x.T * emphasis @ x + np.eye(x.shape[1]), x.T * emphasis @ targets.toarray()
    )
    np.testing.assert_allclose(model(documents), x @ exact, atol=1e-4)
    assert model(["Gears", "unknown words"]).argmax(1)[0] == 0
