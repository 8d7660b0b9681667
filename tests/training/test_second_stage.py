"""The `blend` keys that add data to the word model, or take work from the encoder."""

import json
import shutil

import numpy as np
import pytest
from support import SAMPLE, quick_config, train, write_lines

from cspc_jax import Classifier, Patent, read_patents
from cspc_jax.classifier.storage.loading import load_model
from cspc_jax.encoders.text_encoder import TextEncoder
from cspc_jax.training.second_stage import blend as blend_fitting
from cspc_jax.training.second_stage import rules

TEST = list(read_patents(SAMPLE / "test.jsonl"))


@pytest.fixture(scope="module")
def skipping(bert, tmp_path_factory):
    folder = tmp_path_factory.mktemp("skipping")
    more = [{"id": f"m{n}", "title": f"Quokka harness {n}", "ipc": "H01M"} for n in range(5)]
    twin = TEST[0].to_dict() | {"id": "twin"}
    (folder / "catchwords.txt").write_text("A01D 34/00\twombat\nA01D\twombat burrow\n")
    keys = {
        "data.max_claims": 1,
        "blend.words_suffice": 0.6,
        "blend.similar_patents": False,
        "blend.source": write_lines(folder / "more.jsonl", [*more, twin]),
        "blend.catchwords": folder / "catchwords.txt",
    }
    return load_model(train(quick_config(bert, "cspc_plus:quick", keys), folder / "run"))


def test_the_word_model_learns_from_more_files_but_from_no_test_patent(skipping):
    scores = skipping.blend.words(["quokka", "wombat"])
    assert [skipping.scheme.subclasses[best] for best in scores.argmax(1)] == ["H01M", "A01D"]
    assert Patent("m1", "Quokka harness 1") in skipping.seen and TEST[0] not in skipping.seen
    assert not skipping.neighbours.ids


def test_the_word_model_learns_from_no_member_of_a_test_patents_family(bert, tmp_path):
    held_out = [each.to_dict() | {"family": f"7700{n:04}"} for n, each in enumerate(TEST)]
    more = [
        {"id": "m1", "title": "Quokka harness", "ipc": "H01M", "family": "77000001"},
        {"id": "m2", "title": "Wombat harness", "ipc": "H01M", "family": "88000001"},
    ]
    keys = {
        "data.source": SAMPLE / "train.jsonl",
        "data.test": write_lines(tmp_path / "test.jsonl", held_out),
        "blend.source": write_lines(tmp_path / "more.jsonl", more),
        "blend.partial_inputs": False,
    }
    seen = load_model(train(quick_config(bert, "cspc_plus:quick", keys), tmp_path / "run")).seen
    assert [Patent(each["id"], each["title"]) in seen for each in more] == [False, True]


def test_a_finished_run_takes_in_its_edited_files(bert, tmp_path):
    for symbol in ("H01M", "A61B"):
        (tmp_path / "catchwords.txt").write_text(f"{symbol} 1/00\twombat\n{symbol}\ta wombat\n")
        keys = {"blend.catchwords": tmp_path / "catchwords.txt", "blend.partial_inputs": False}
        model = load_model(train(quick_config(bert, "cspc_plus:quick", keys), tmp_path / "run"))
        assert model.scheme.subclasses[model.blend.words(["wombat"]).argmax()] == symbol


def test_sure_words_spare_the_encoder_and_change_no_answer(skipping, monkeypatch):
    read, embed = [], TextEncoder.embed_tokens

    def recording(self, texts):
        read.extend(texts)
        return embed(self, texts)

    whole = skipping.score(TEST, for_subclasses_alone=False).subclasses
    monkeypatch.setattr(TextEncoder, "embed_tokens", recording)
    np.testing.assert_allclose(skipping.score(TEST, True).subclasses, whole, atol=1e-5)
    assert 0 < len(read) < 2 * len(TEST)
    alone = np.concatenate([skipping.score([patent], True).subclasses for patent in TEST])
    np.testing.assert_allclose(alone, whole, atol=1e-5)
    sure = TEST[int(whole.max(1).argmax())]
    assert Classifier(skipping).explain(sure).explanation.subclasses[0].words


def test_a_language_without_validation_patents_gets_no_words(
    quick_run, tmp_path, cspc, monkeypatch
):
    monkeypatch.setattr(blend_fitting, "_FEWEST_FOR_A_LANGUAGE", 10)
    workdir = shutil.copytree(quick_run, tmp_path / "run")
    assert cspc("export", workdir, "--config.blend.by_language=true")[0] == 0
    model = load_model(workdir)
    texts = "A battery with a cathode.", "Eine Batterie mit einer Kathode und einer Anode."
    features = model.features(model.preprocessor([Patent(abstract=text) for text in texts]))
    signals, mixes = model.blend.signals(features), model.blend.mix_of_kind
    assert "words" in mixes["en abstract"].weights and "words" not in mixes["abstract"].weights
    expected = [mixes["en abstract"](signals)[0], mixes["abstract"](signals)[1]]
    np.testing.assert_allclose(model.blend(features), expected)


def test_held_out_patents_score_the_same_a_few_at_a_time(quick_run, tmp_path, cspc, monkeypatch):
    monkeypatch.setattr(rules, "_PATENTS_AT_ONCE", 7)
    workdir = shutil.copytree(quick_run, tmp_path / "run")
    (workdir / "results.json").unlink()
    (workdir / "predictions.json").unlink()
    assert cspc("export", workdir)[0] == 0
    before, after = ((run / "predictions.json").read_text() for run in (quick_run, workdir))
    assert json.loads(after) == json.loads(before)
