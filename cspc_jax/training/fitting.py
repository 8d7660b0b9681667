"""A module trained on a config's patents: CSPC-LA and the neural baselines alike."""

import logging
from pathlib import Path

from flax import nnx
from scipy.special import expit

from cspc_jax.data.feed import Gather
from cspc_jax.devices.hosts import describe_devices, is_first_host
from cspc_jax.evaluation.decision import DecisionRule
from cspc_jax.evaluation.metrics import ranking_figures
from cspc_jax.storage import write_json
from cspc_jax.training.checkpoints import last_step
from cspc_jax.training.evidence import gather_evidence
from cspc_jax.training.inputs import Inputs
from cspc_jax.training.loop import run_steps
from cspc_jax.training.optimizer import make_optimizer
from cspc_jax.training.plan import evaluation_feed, training_feed
from cspc_jax.training.results import DEVICES
from cspc_jax.training.trainer import Trainer
from cspc_jax.training.verdict import Scores

_log = logging.getLogger(__name__)


def fit(
    inputs: Inputs, workdir: Path, model: nnx.Module, gather: Gather | None = None
) -> Trainer | None:
    """The trainer after the last step, or None after a SIGTERM."""
    settings, feed = inputs.config.train, training_feed(inputs, gather)
    fill = feed.plan.token_fill
    _log.info(
        "%d steps on %s, %s.",
        *(len(feed), describe_devices(), f"{fill:.0%} token fill" if fill else "no packed tokens"),
    )
    if is_first_host() and last_step(workdir) < len(feed):
        write_json(workdir / DEVICES, {"devices": describe_devices(), "token_fill": fill})
    inputs.maker.encoder.release_devices()
    inputs.maker.selector.release_devices()
    trainer = Trainer(model, make_optimizer(settings, len(feed)), settings.seed)

    def validate() -> dict[str, float]:
        if not (split := inputs.held_out.get("validation")):
            return {}
        logits = gather_evidence(trainer, evaluation_feed(inputs, split, gather), split).logits
        rankings = DecisionRule().rank(logits, inputs.scheme.subclasses)
        return ranking_figures(rankings, split.subclasses)

    return trainer if run_steps(trainer, feed, settings, workdir, validate) else None


def fit_and_score(
    inputs: Inputs, workdir: Path, model: nnx.Module, gather: Gather | None = None
) -> Scores | None:
    if not (trainer := fit(inputs, workdir, model, gather)):
        return None
    return {
        name: expit(gather_evidence(trainer, evaluation_feed(inputs, split, gather), split).logits)
        for name, split in inputs.held_out.items()
    }
