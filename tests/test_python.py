"""The Python interface, and the page of the docs that shows it."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from support import ROOT, SAMPLE, quick_flags

import cspc_jax
from cspc_jax import Classifier, CspcError, Patent
from cspc_jax.files.entries import ReadOptions
from cspc_jax.files.sources import find_source
from cspc_jax.training.run import Outcome, Status


def test_the_docs_page_runs(bert, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cspc_jax").symlink_to(ROOT / "cspc_jax")
    page, names = (ROOT / "docs/python.md").read_text(), {}
    code = "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    small = f'{{"encoder.name": "{bert}", "data.max_tokens": 48, "train.head_learning_rate": 0.02, '
    code = code.replace("overrides={", f"overrides={small}")
    exec(
        code.replace(".train(export", f'.train(encoder="{bert}", max_tokens=48, patents=export'),
        names,
    )
    assert names["figures"]["patents"] == 12 and names["figures"]["p_at_1"] > 33
    assert names["answers"].index.equals(names["held_out"].index)
    np.testing.assert_allclose(np.linalg.norm(names["vectors"], axis=1), np.ones(12), atol=1e-5)
    assert (names["result"]["decided by"] == "you").sum() == 41
    nothing = names["landscape"].predict(names["export"][:0], as_frame=True)
    assert nothing.empty and {"id", "predicted", "decided by"} <= set(nothing.columns)
    done = names["landscape"].next(patents=names["todo"], as_frame=True)
    assert done.empty and list(done.columns) == list(names["todo"].columns)
    assert "50 patents" in (tmp_path / "runs/report.html").read_text()


def test_every_form_of_a_patent_gives_the_same(classifier):
    record = {"title": "Gear", "abstract": "A shaft.", "claims": "1. A gear."}
    frame = pd.DataFrame([record | {"ipc": pd.NA}, dict.fromkeys(record, np.nan)], index=["a", "b"])
    forms = [
        Patent(**record, date=np.nan),
        record,
        "Gear\n\nA shaft.\n\n1. A gear.",
        record | {"claims": np.array(["1. A gear."])},
    ]
    answers = classifier.predict(
        frame.rename(columns={"title": "Name"}), columns={"title": "Name"}, as_frame=True
    )
    assert answers.loc["b", "error"] == "no title, abstract or claims"
    for prediction in classifier.predict(forms):
        assert prediction.labels[0].score == pytest.approx(answers.loc["a", "score"], abs=1e-6)
    first, empty = classifier.embed(frame)
    np.testing.assert_allclose(classifier.embed(forms), [first] * 4, atol=1e-6)
    assert np.isnan(empty).all()
    with pytest.raises(CspcError, match="the columns are Name"):
        classifier.predict(pd.DataFrame({"Name": ["Gear"]}))


def test_naming_columns_keeps_a_folders_splits(tmp_path, monkeypatch):
    given = []

    def stopped(settings, workdir):
        given.append(settings.data)
        return Outcome(Status.STOPPED)

    monkeypatch.setattr("cspc_jax.training.api.train_and_export", stopped)
    with pytest.raises(CspcError, match="stopped"):
        cspc_jax.train(SAMPLE, tmp_path, columns={"title": "Name, short", "id": "No"})
    assert {file.split for file in find_source(given[0]).files} == {"train", "validation", "test"}
    assert ReadOptions.from_setting(given[0].columns).columns == {
        "title": "Name, short",
        "id": "No",
    }
    with pytest.raises(CspcError, match="has splits"):
        cspc_jax.train(SAMPLE, tmp_path, test=[Patent(title="Kite")], columns={"title": "title"})


def test_a_frame_of_no_patents_has_its_columns(classifier):
    one, none = (classifier.predict(x, as_frame=True) for x in ([{"title": "Kite"}], []))
    assert none.empty and list(none.columns) == list(one.columns)


def test_cspc_embed(plus_run, classifier, cspc, tmp_path):
    file = SAMPLE / "test.jsonl"
    first = json.loads(cspc("embed", "--model", plus_run, file)[1].splitlines()[0])
    code, _, err = cspc("embed", "--model", plus_run, file, "--out", tmp_path / "v.npz")
    assert code == 0 and f"Wrote {tmp_path / 'v.npz'}." in err
    with np.load(tmp_path / "v.npz") as stored:
        assert stored["ids"][0] == first["id"]
        np.testing.assert_allclose(stored["vectors"][0], first["vector"], atol=1e-6)
        np.testing.assert_allclose(stored["vectors"], classifier.embed(cspc_jax.read_patents(file)))


def test_the_docs_own_network_is_exported_and_runs_only_if_trusted(bert, cspc, tmp_path):
    page = (ROOT / "docs/extending.md").read_text().split("## A network")[1]
    (tmp_path / "mine.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    flags = quick_flags(bert, {"model.head": f"{tmp_path}/mine.py:AbstractOnly"})
    assert cspc("train", "--config=cspc:frozen", f"--workdir={tmp_path}/run", *flags)[0] == 0
    (tmp_path / "mine.py").unlink()
    model = (tmp_path / "run/model").rename(tmp_path / "moved")
    assert str(tmp_path) not in (model / "model.json").read_text()
    assert "--trust-code" in cspc("serve", "--model", model)[2]
    expected = json.loads((tmp_path / "run/results.json").read_text())["figures"]["test"]
    figures = cspc_jax.evaluate(Classifier.load(model, trust_code=True), SAMPLE / "test.jsonl")
    assert figures == expected | {"trained_on": 0}
