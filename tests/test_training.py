import json
import shutil
import signal
import socket

import jax
import numpy as np
import pytest
from support import (
    PLAIN,
    finish,
    losses,
    quick_config,
    quick_flags,
    start,
    train,
    wait_for,
    weights,
    write_lines,
)

from cspc_jax import CspcError
from cspc_jax.storage import exclusive
from cspc_jax.training.inputs import Inputs
from cspc_jax.training.model import Model
from cspc_jax.training.plan import training_feed
from cspc_jax.training.settings import load_config
from cspc_jax.training.trainer import Trainer


def test_it_learns_and_leaves_a_whole_workdir(tuned_run):
    assert np.mean(losses(tuned_run)[-5:]) < 0.95 * np.mean(losses(tuned_run)[:5])
    assert (tuned_run / "metrics.jsonl").read_text().count("validation/p_at_1") == 4
    assert list(tuned_run.glob("tensorboard/events*"))
    card = (tuned_run / "model/README.md").read_text()
    assert "P@1" in card and "model-written" in card and str(tuned_run.parent) not in card


def test_the_step_is_traced_once(bert, tmp_path, monkeypatch):
    traces, loss = [], Model.loss
    monkeypatch.setattr(Model, "loss", lambda *arguments: traces.append(1) or loss(*arguments))
    train(quick_config(bert, overrides={**PLAIN, "train.profile": True}), tmp_path)
    assert len(traces) == 1 and list(tmp_path.glob("tensorboard/plugins/profile/*/*.xplane.pb"))


@pytest.mark.parametrize(("how", "code"), [(signal.SIGKILL, -signal.SIGKILL), (signal.SIGTERM, 0)])
def test_a_stopped_and_resumed_run_equals_an_unbroken_one(bert, tuned_run, tmp_path, how, code):
    flags = quick_flags(bert, {"train.checkpoint_every": 1})
    process = start("launch/train.py", f"--workdir={tmp_path}", *flags)
    wait_for(lambda: any(p.name.isdigit() for p in tmp_path.glob("checkpoints/*")), process)
    process.send_signal(how)
    output = finish(process, code)
    assert not (tmp_path / "model").exists() and ("Stopped at step" in output) == (code == 0)
    train(quick_config(bert), tmp_path)
    assert losses(tmp_path) == losses(tuned_run)
    np.testing.assert_equal(weights(tmp_path), weights(tuned_run))


def test_a_changed_run_is_refused_with_the_difference(bert, tuned_run, tmp_path):
    with pytest.raises(CspcError, match=r"model.gat_layers was 1 and is now 2"):
        train(quick_config(bert, overrides={"model.gat_layers": 2}), tuned_run)
    other = write_lines(
        tmp_path / "a.jsonl", [{"id": n, "title": "Gear", "ipc": "F16H"} for n in range(5)]
    )
    with pytest.raises(CspcError, match=r"the content of data.source was"):
        train(quick_config(bert, overrides={"data.source": other}), tuned_run)


def test_two_runs_cannot_share_a_workdir(bert, tmp_path):
    with exclusive(tmp_path), pytest.raises(CspcError, match="Another run"):
        train(quick_config(bert), tmp_path)


def test_a_non_finite_loss_stops_the_run(bert, tmp_path, monkeypatch):
    vectors = Inputs.node_vectors
    monkeypatch.setattr(Inputs, "node_vectors", lambda self: vectors(self) * np.nan)
    with pytest.raises(CspcError, match="diverged at step 1"):
        train(quick_config(bert, overrides=PLAIN), tmp_path)
    assert not list(tmp_path.glob("checkpoints/[0-9]*"))


def test_running_out_of_memory_names_the_key(bert, tmp_path, monkeypatch):
    def exhausted(*_):
        raise jax.errors.JaxRuntimeError("RESOURCE_EXHAUSTED: Out of memory")

    monkeypatch.setattr(Trainer, "update", exhausted)
    with pytest.raises(CspcError, match=r"train.accumulation=2"):
        train(quick_config(bert), tmp_path)


def test_a_full_disk_at_export_keeps_the_last_model(bert, tuned_run, tmp_path, cspc, monkeypatch):
    shutil.copytree(tuned_run, tmp_path, dirs_exist_ok=True)
    (tmp_path / "results.json").unlink()
    command = ["train", f"--workdir={tmp_path}", *quick_flags(bert)]

    def full(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(np, "save", full)
        code, _, err = cspc(*command)
    assert code == 1 and "Free some disk space" in err
    np.testing.assert_equal(weights(tmp_path), weights(tuned_run))
    assert cspc(*command)[0] == 0
    assert json.loads((tmp_path / "results.json").read_text()) == json.loads(
        (tuned_run / "results.json").read_text()
    )


@pytest.mark.parametrize(
    ("switch", "outputs"),
    [
        ({"model.claims": "mean", "model.gate": False, "model.tree": "ipc"}, 4),
        ({"model.cross": False, "model.tree_height": 2, "model.claims": "none"}, 3),
        ({"model.aggregation": "SUM", "model.claims": "none"}, 1),
        ({"model.head": "linear", "data.max_claims": 0}, 1),
    ],
)
def test_switches(bert, switch, outputs):
    inputs = Inputs.of(quick_config(bert, "cspc:frozen", switch))
    batch = jax.tree.map(lambda x: x[0, 0], next(training_feed(inputs).batches()))
    logits = jax.jit(lambda model: model(batch).logits)(Model.initial(inputs))
    assert logits.shape == (outputs, 8, 12) and np.isfinite(logits).all()


def test_the_paper_preset():
    config = load_config("configs/cspc.py:paper")
    rates = (
        config.train.learning_rate,
        config.train.encoder_learning_rate,
        config.train.head_learning_rate,
    )
    assert (rates, config.train.batch_size, config.train.epochs) == ((1e-5, 1e-5, 1e-3), 8, 1)


@pytest.mark.parametrize(
    ("flag", "remedy"),
    [
        ("--config.train.epoch=3", "Did you mean train.epochs?"),
        ("--config.train.epochs=many", "whole number"),
        ("--config.train.batch_size=0", "at least 1"),
        ("--config.model.aggregation=max", "Choose from SUM, AVG, ALL"),
        ("--config=cspc:frosen", "It has :frozen"),
        ("--config=nothing", "or one of: cspc, cspc_plus"),
        ("--config.data.source=/no/such.xml", "no file or folder /no/such.xml"),
        ("--config.encoder.name=/no/such", "no folder /no/such"),
        ("--epochs=3", "--config.SECTION.KEY=VALUE"),
    ],
)
def test_mistakes_get_one_line_with_the_remedy(cspc, tmp_path, flag, remedy):
    code, _, err = cspc("train", f"--workdir={tmp_path}", flag)
    assert code == 1 and remedy in err and len(err.splitlines()) == 1


def test_a_mistyped_key_in_a_config_file(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from cspc_jax.configs import cspc\ndef get_config(): cspc.get_config().model.gat_layer = 2"
    )
    with pytest.raises(CspcError, match="gat_layers"):
        load_config(str(tmp_path / "mine.py"))


def test_an_unreachable_hub_is_named(tmp_path, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{closed.getsockname()[1]}")
        output = finish(
            start("launch/train.py", f"--workdir={tmp_path}", "--config.encoder.name=no/such"), 1
        )
    assert "the model hub did not supply it" in output and "Traceback" not in output
