"""The model that ships in the package. Its encoder comes from the hub."""

import csv
import dataclasses
import io
import itertools
import json
import os
import shutil
import socket
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from support import ROOT, SAMPLE, quick_config, train

from cspc_jax import Classifier, CspcError, Patent, read_patents
from cspc_jax.classifier.parts.blend import Blend
from cspc_jax.classifier.parts.seen import Seen
from cspc_jax.classifier.ready import ENGLISH_HEAD, MULTILINGUAL_HEAD, READY
from cspc_jax.classifier.storage.groups import GROUP_MODEL, groups_from
from cspc_jax.classifier.storage.loading import load_model
from cspc_jax.classifier.storage.saving import save_model
from cspc_jax.labels.captions import our_captions
from cspc_jax.labels.editions import EDITIONS, is_additional, is_in_force
from cspc_jax.labels.scheme import Scheme
from cspc_jax.storage.outputs import Output
from cspc_jax.training.second_stage.weights_only import weights_only

DRAFT = ROOT / "cspc_jax/sample/draft.txt"


def test_a_draft_needs_no_flag_and_no_slow_import():
    program = f"""
import sys
from cspc_jax.cli.main import main
assert main(["predict", {str(DRAFT)!r}]) == 0
assert not {{"cspc_jax.training", "sklearn", "transformers"}} & set(sys.modules)
"""
    out = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert "* F16D" in out and "† A model-written caption" in out


def test_it_knows_the_sample_that_it_never_saw(ready):
    patents = list(read_patents(SAMPLE / "train.jsonl"))[::3]
    pairs = zip(patents, ready.predict(patents), strict=True)
    assert np.mean([said.labels[0].symbol in patent.subclasses for patent, said in pairs]) > 0.7


def test_it_is_small():
    assert sum(file.stat().st_size for file in READY.rglob("*")) < 45e6


@pytest.mark.parametrize("head", [ENGLISH_HEAD, MULTILINGUAL_HEAD], ids=lambda head: head.name)
def test_it_holds_no_pickle_patent_or_title(head):
    for file in head.glob("*.np[yz]"):
        arrays = np.load(file, allow_pickle=False)
        for name, array in arrays.items() if file.suffix == ".npz" else [("", arrays)]:
            assert array.dtype.kind in "iufb" or name in ("stop_words", "format")
    assert not list(head.glob("neighbours.*"))
    assert not any(json.loads((head / "groups.json").read_bytes()).values())
    titles = json.loads((head / "model.json").read_bytes())["scheme"]["titles"]
    assert len(titles) == 795 and not any(titles.values())
    groups = json.loads(np.load(head / "group_model.npz")["json"].tobytes())
    assert len(groups["titles"]) > 30_000 and not any(groups["titles"])


def test_an_explanation_marks_the_captions_of_its_groups(cspc):
    out = cspc("predict", SAMPLE.parent / "draft.txt", "--explain")[1]
    assert f"      F16D 65/00  {our_captions()['F16D 65/00']} †\n" in out


def test_every_label_has_a_caption_and_a_link(ready):
    labels = ready.describe()["labels"]
    assert len({label["title"] for label in labels}) == len(labels) == 655
    assert {label["title_source"] for label in labels} == {"model-written"}
    assert all(f"symbol={label['symbol']}" in label["link"] for label in labels)


@pytest.mark.parametrize("head", [ENGLISH_HEAD, MULTILINGUAL_HEAD], ids=lambda head: head.name)
def test_every_code_that_it_can_give_is_in_force(head):
    scheme = Scheme(**json.loads((head / "model.json").read_bytes())["scheme"])
    with np.load(head / GROUP_MODEL) as arrays:
        tree = groups_from(arrays, scheme, Blend()).tree
    assert all(is_in_force(symbol, "ipc") for symbol in scheme.labels)
    for name, members in tree.members.items():
        own = set(itertools.compress(tree.symbols, members))
        assert all(is_in_force(symbol, name) for symbol in own)
        assert {"H10P 72/00", "H10W 20/00"} <= own and not {"H04L 29/06", "G06K 9/62"} & own
    main_groups = [tree.symbols[node] for node in tree.main_groups("ipc")]
    assert len(main_groups) == 7668 and all(map(our_captions().get, main_groups))


@pytest.mark.parametrize("scheme", ["ipc", "cpc"])
@pytest.mark.parametrize("level", ["subclass", "subgroup"])
def test_an_additional_code_is_never_first(ready, scheme, level):
    titles = ["Treatment of psoriasis", "Shampoo for dry hair", "3D printing", "Herbicide"]
    for prediction in ready.predict(titles, scheme=scheme, level=level, top=10):
        assert not is_additional(prediction.labels[0].symbol)
        assert prediction.edition == f"{scheme.upper()} {EDITIONS[scheme]}"


def test_an_answer_depends_neither_on_the_others_nor_on_letter_case(ready):
    patents = list(read_patents(SAMPLE / "test.jsonl"))[::6]
    capitals = [dataclasses.replace(x, title=x.title.upper()) for x in patents]
    for patent, together in zip(capitals, ready.predict(patents), strict=True):
        [alone] = ready.predict([patent])
        assert alone.labels[0].symbol == together.labels[0].symbol
        assert alone.labels[0].score == pytest.approx(together.labels[0].score, abs=1e-3)


def test_each_head_is_asked_about_its_own_training_patents(ready):
    patent = Patent("BR1", "Freio a disco para uma bicicleta com duas pastilhas que se movem")
    other = dataclasses.replace(ready.model, seen=Seen.of([patent]))
    assert Classifier(ready.model, lambda: other).was_trained_on(patent)
    assert not Classifier(other, lambda: ready.model).was_trained_on(patent)


def test_downloaded_titles_replace_the_captions(ready, tmp_path, monkeypatch):
    monkeypatch.setenv("CSPC_CACHE", str(tmp_path))
    (folder := tmp_path / "titles/ipc").mkdir(parents=True)
    lines = "H01M\tFROM THE LIST\nH01M0010000000\tListed group\n"
    with zipfile.ZipFile(folder / "EN_ipc_title_list_20260101.zip", "w") as archive:
        archive.writestr("EN_ipc_section_H_title_list_20260101.txt", lines)
    classifier = Classifier.load()
    [said] = classifier.predict(["Rechargeable lithium battery"], level="group")
    assert {label.symbol: label.title for label in said.labels}["H01M 10/00"] == "Listed group"
    labels = {label["symbol"]: label for label in classifier.describe()["labels"]}
    assert (labels["H01M"]["title"], labels["H01M"]["title_source"]) == (
        "FROM THE LIST",
        "official",
    )
    assert labels["A01B"]["title_source"] == "model-written"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("...", "no words"),
        ("US 10,123,456 B2", "looks like a number"),
        ("EP1234567A1", "looks like a number"),
        ("U.S. Patent No. 5,000,001", "looks like a number"),
        ("Appl. No. 17/123,456", "looks like a number"),
        ("USRE49123E", "looks like a number"),
        ("asdf qwer zxcv", "no subclass scores"),
    ],
)
def test_it_says_why_it_is_unsure(ready, text, reason):
    [prediction] = ready.predict([Patent(title=text)], min_precision=0.5)
    assert reason in prediction.unsure and prediction.review and len(prediction.labels) == 5


def test_every_output_marks_an_unsure_answer(cspc, tmp_path):
    (file := tmp_path / "a.csv").write_text("id,title\na,...\nb,Lithium battery cathode\n")
    unsure, sure = map(json.loads, cspc("predict", file, "--format", "jsonl")[1].splitlines())
    assert "no words" in unsure["unsure"] and "unsure" not in sure
    rows = csv.DictReader(io.StringIO(cspc("predict", file, "--format", "csv")[1]))
    assert [row["unsure"] for row in rows] == [unsure["unsure"], ""]
    first, second = cspc("predict", file)[1].split("\nb  [IPC")
    assert unsure["unsure"] in unsure["advice"] in first and "*" not in first
    assert "* H01M" in second


def test_without_the_hub_or_a_copy_it_says_so_in_one_line(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        done = subprocess.run(
            [sys.executable, "-m", "cspc_jax", "predict", DRAFT],
            env=os.environ | hub | {"HF_HUB_CACHE": str(tmp_path)},
            capture_output=True,
            text=True,
        )
    notice, line = done.stderr.splitlines()
    assert "(91 MB)" in notice
    assert done.returncode and not done.stdout and "is not on this machine yet" in line


def test_weights_alone_score_as_the_whole_model_until_the_encoder_changes(
    hub_bert, tmp_path, monkeypatch
):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    encoder = shutil.copytree(hub_bert, tmp_path / "models--tests--bert/snapshots/main")
    config = quick_config(encoder, "cspc_plus:quick", {"blend.neighbours": 0})
    whole = load_model(train(config, tmp_path / "run"))
    whole.preprocessor.encoder.tokenizer.save(str(encoder / "tokenizer.json"))
    whole.about["config"]["encoder"]["name"] = "tests/bert"
    save_model(weights_only(whole), Output(tmp_path / "bare"))

    stored = b"".join(file.read_bytes() for file in (tmp_path / "bare").iterdir())
    patent = next(read_patents(SAMPLE / "train.jsonl"))
    assert patent.id.encode() not in stored and patent.title.encode() not in stored
    [before], [after] = (
        m.predict([patent]) for m in (Classifier(whole), Classifier.load(tmp_path / "bare"))
    )
    assert after.labels[0].symbol == before.labels[0].symbol
    assert after.labels[0].score == pytest.approx(before.labels[0].score, abs=0.05)  # Rounded.

    weights = encoder / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4] + bytes(4))
    with pytest.raises(CspcError, match="not those that this model was trained with"):
        Classifier.load(tmp_path / "bare")
