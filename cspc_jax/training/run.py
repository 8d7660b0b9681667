"""A whole run, from a config to its figures and, unless it is a baseline's, an exported model."""

import contextlib
import logging
import re
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
from ml_collections import ConfigDict

from cspc_jax.devices.hosts import announce_devices, is_first_host, leave_hosts
from cspc_jax.errors import CspcError
from cspc_jax.storage import exclusive
from cspc_jax.training import trained_network
from cspc_jax.training.checkpoints import claim_workdir, last_step
from cspc_jax.training.export import export_model, train_network
from cspc_jax.training.inputs import Inputs
from cspc_jax.training.plan import steps_per_epoch
from cspc_jax.training.results import SOURCES, finished_figures, write_results
from cspc_jax.training.settings import flatten
from cspc_jax.training.verdict import Scores, Verdict

Baseline = Callable[[Inputs, Path], Scores | None]  # None: stopped before the end.

# A resumed run may change these. Files and encoders are compared by content instead.
_FREE_KEYS = re.compile(
    r"name|blend\..*|data\.(source|titles|group_titles|dir|workers|beam|selector)"
    r"|encoder\.(name|remat)|train\.(accumulation|log_every|checkpoint_every|profile)"
)

_log = logging.getLogger(__name__)


def train_and_export(
    config: ConfigDict,
    workdir: Path,
    baseline: Baseline | None = None,
    *,
    train: bool = True,
    export: bool = True,
) -> dict[str, Any] | None:
    """Each held-out split's figures; None after a SIGTERM, without `export`, and on other hosts."""
    with exclusive(workdir) if is_first_host() else contextlib.nullcontext():
        try:
            return _run(config, workdir, baseline, train, export)
        except jax.errors.JaxRuntimeError as error:
            if "RESOURCE_EXHAUSTED" not in str(error):
                raise
            raise CspcError(
                f"Out of device memory. Set --config.train.accumulation="
                f"{2 * config.train.accumulation} or --config.encoder.remat=true; "
                "neither changes what is learned, and the run resumes."
            ) from error


def _run(
    config: ConfigDict, workdir: Path, baseline: Baseline | None, train: bool, export: bool
) -> dict[str, Any] | None:
    inputs = Inputs.of(config)
    announce_devices()
    if not train and last_step(workdir) < config.train.epochs * steps_per_epoch(inputs):
        raise CspcError(f"The run in {workdir} has not finished training. Resume it first.")
    claim_workdir(workdir, _identity(inputs), config.to_dict())
    finished = finished_figures(workdir, config)
    if finished is not None and (baseline or (workdir / "model").is_dir()):
        _log.info("This run is complete.")
        return finished
    if "validation" not in inputs.held_out:
        _log.warning("There is no validation patent, so the decision rule stays untuned.")
    if baseline:
        scores = baseline(inputs, workdir)
        verdict = None if scores is None else Verdict.of(inputs, scores)
    else:
        verdict = _train_and_export(inputs, workdir, export)
    if verdict is None or not is_first_host():
        return None
    predictions = {
        name: [
            {"id": example.id, "truth": truth} | ranking._asdict()
            for example, truth, ranking in zip(
                split, split.subclasses, verdict.rankings[name], strict=True
            )
        ]
        for name, split in inputs.held_out.items()
    }
    write_results(workdir, config, verdict.figures, predictions)
    return verdict.figures


def _train_and_export(inputs: Inputs, workdir: Path, export: bool) -> Verdict | None:
    if (workdir / trained_network.FILE).exists():
        network = trained_network.TrainedNetwork.load(workdir, inputs)
    elif not (trained := train_network(inputs, workdir)):
        return None
    else:
        network = trained
    leave_hosts()
    if not is_first_host():
        return None
    if export:
        return export_model(inputs, network, workdir)
    network.save(workdir)
    _log.info("Trained. `cspc export %s` finishes the model, on any machine.", workdir)
    return None


def _identity(inputs: Inputs) -> dict[str, Any]:
    recipe = inputs.dataset.recipe
    return {k: v for k, v in flatten(inputs.config).items() if not _FREE_KEYS.fullmatch(k)} | {
        SOURCES: recipe["sources"],
        "the encoder in encoder.name": recipe["encoder"],
        "the encoder that selects claims": recipe["selector"],
        "the scheme in data.titles": inputs.scheme.version,
        "the text of data.group_titles": zlib.crc32(repr(inputs.groups).encode()),
    }
