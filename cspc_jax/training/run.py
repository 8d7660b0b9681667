"""A whole run, from a config to an exported model."""

import contextlib
import logging
import re
import zlib
from pathlib import Path
from typing import Any

import jax
from ml_collections import ConfigDict

from cspc_jax.errors import CspcError
from cspc_jax.evaluation.decision import DecisionRule
from cspc_jax.evaluation.metrics import ranking_figures
from cspc_jax.storage import exclusive
from cspc_jax.training.checkpoints import claim_workdir
from cspc_jax.training.evidence import gather_evidence
from cspc_jax.training.export import assemble
from cspc_jax.training.inputs import Inputs
from cspc_jax.training.loop import run_steps
from cspc_jax.training.model import Model
from cspc_jax.training.optimizer import make_optimizer
from cspc_jax.training.plan import evaluation_feed, training_feed
from cspc_jax.training.results import RESULTS, finished_figures, write_results
from cspc_jax.training.settings import flatten
from cspc_jax.training.trainer import Trainer

# A resumed run may change these. Files and encoders are compared by content instead.
_FREE_KEYS = re.compile(
    r"name|blend\..*|data\.(source|titles|group_titles|dir|workers|beam|selector)"
    r"|encoder\.(name|remat)|train\.(accumulation|log_every|checkpoint_every|profile)"
)

_log = logging.getLogger(__name__)


def train_and_export(config: ConfigDict, workdir: Path) -> dict[str, Any] | None:
    """Return each held-out split's figures; None after a SIGTERM, and on hosts but the first."""
    with exclusive(workdir) if jax.process_index() == 0 else contextlib.nullcontext():
        try:
            return _run(config, workdir)
        except jax.errors.JaxRuntimeError as error:
            if "RESOURCE_EXHAUSTED" not in str(error):
                raise
            raise CspcError(
                f"Out of device memory. Set --config.train.accumulation="
                f"{2 * config.train.accumulation} or --config.encoder.remat=true; "
                "neither changes what is learned, and the run resumes."
            ) from error


def _run(config: ConfigDict, workdir: Path) -> dict[str, Any] | None:
    inputs = Inputs.of(config)
    splits = dict(inputs.dataset.splits)
    claim_workdir(workdir, _identity(inputs), config.to_dict())
    finished = finished_figures(workdir, config)
    if finished is not None and (workdir / "model").is_dir():
        _log.info("This run is complete.")
        return finished
    if "validation" not in splits:
        _log.warning("There is no validation patent, so the decision rule stays untuned.")
    feed = training_feed(inputs)
    fill = f", {feed.token_fill:.0%} token fill" if feed.capacity.rows else ""
    _log.info(
        "%d steps on %d %s device(s)%s.", len(feed), jax.device_count(), jax.default_backend(), fill
    )
    optimizer = make_optimizer(config.train, len(feed))
    trainer = Trainer(Model.initial(inputs), optimizer, config.train.seed)
    if inputs.groups:
        splits["scheme"] = inputs.scheme_texts
    feeds = {name: evaluation_feed(inputs, split) for name, split in splits.items()}

    def validate() -> dict[str, float]:
        if "validation" not in splits:
            return {}
        logits = gather_evidence(trainer, feeds["validation"], splits["validation"]).logits
        rankings = DecisionRule().rank(logits, inputs.scheme.subclasses)
        return ranking_figures(rankings, splits["validation"].subclasses)

    if not run_steps(trainer, feed, config.train, workdir, validate):
        return None
    evidence = {
        name: gather_evidence(
            trainer, feeds[name], split, with_logits=name in ("validation", "test")
        )
        for name, split in splits.items()
    }
    if jax.process_index() > 0:
        return None
    model = assemble(inputs, trainer.model(), evidence)
    (workdir / RESULTS).unlink(missing_ok=True)
    model.save(workdir / "model")
    write_results(workdir, config, model.about["figures"])
    return model.about["figures"]


def _identity(inputs: Inputs) -> dict[str, Any]:
    recipe = inputs.dataset.recipe
    return {k: v for k, v in flatten(inputs.config).items() if not _FREE_KEYS.fullmatch(k)} | {
        "the content of data.source": recipe["sources"],
        "the encoder in encoder.name": recipe["encoder"],
        "the encoder that selects claims": recipe["selector"],
        "the scheme in data.titles": inputs.scheme.version,
        "the text of data.group_titles": zlib.crc32(repr(inputs.groups).encode()),
    }
