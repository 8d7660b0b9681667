"""A module trained on a run's patents: CSPC-LA and the neural baselines alike."""

import contextlib
import functools
import logging
from collections.abc import Sequence
from pathlib import Path

import jax.numpy as jnp
import numpy as np
from scipy.special import expit, softmax
from tqdm import tqdm

from cspc_jax.chunks import chunks
from cspc_jax.classifier.parts.blend import NetworkFeatures
from cspc_jax.config_schema import Settings
from cspc_jax.data.batching.feed import Gather
from cspc_jax.data.dataset.dataset import Split
from cspc_jax.data.label_texts import embed_scheme_texts
from cspc_jax.data.loading import Data
from cspc_jax.devices.hosts import describe_devices, is_first_host, wait_for_all_hosts
from cspc_jax.evaluation.decision import Candidates, DecisionRule, best_of
from cspc_jax.evaluation.held_out import Scores, judged
from cspc_jax.evaluation.metrics import score_rankings
from cspc_jax.labels.space import LabelSpace
from cspc_jax.models.losses import patent_losses
from cspc_jax.models.weights import weights_of
from cspc_jax.patents.symbols import GROUP, SUBCLASS, at_level
from cspc_jax.storage.manifests import write_json
from cspc_jax.storage.spilling import SpilledRows
from cspc_jax.training.baseline import BaselineInputs
from cspc_jax.training.checkpoints import Checkpoints
from cspc_jax.training.early_stopping import BestEpoch
from cspc_jax.training.loop import Validation, run_steps
from cspc_jax.training.optimizer import make_optimizer
from cspc_jax.training.plan import batch_layout, evaluation_feed, training_feed
from cspc_jax.training.step import Trainable
from cspc_jax.training.trainer import Trainer
from cspc_jax.training.workdir import BEST, STEPS, last_step

_VALIDATED = ("p_at_1", "primary_in_top_3", "micro_f1", "macro_f1")
_ENOUGH_FOR_A_CUT = 2000
_PATENTS_AT_ONCE = 1024  # Targets and scores take many times the memory of the logits.

_log = logging.getLogger(__name__)


class Fitting:
    """The module's `infer` gives a batch's indices, logits and patent vectors."""

    def __init__(
        self,
        model: Trainable,
        data: Data,
        labels: LabelSpace,
        scheme_texts: Split,
        settings: Settings,
        gather: Gather | None = None,
    ):
        self._settings, self._loss, self._labels = settings.train, settings.loss, labels
        self._splits = data.dataset.splits | ({"scheme": scheme_texts} if labels.groups else {})
        layout = batch_layout(settings, data.preprocessor.encoder, labels)
        if gather:
            layout = layout._replace(max_tokens=0, gather=gather)
        self.feed = training_feed(data, scheme_texts, labels, settings, layout)
        self._evaluation_feed = functools.cache(
            lambda name: evaluation_feed(self._splits[name], settings.train.batch_size, layout)
        )
        data.preprocessor.release_devices()
        optimizer = make_optimizer(model, settings.train, len(self.feed))
        self.trainer = Trainer(model, optimizer, settings.train.seed)

    def run(self, workdir: Path) -> None:
        """Train to the last step, from the newest checkpoint if there is one."""
        steps, fill = len(self.feed), self.feed.plan.token_fill
        tokens = f"{fill:.0%} token fill" if fill else "no tokens to pack"
        _log.info("%d steps on %s, %s.", steps, describe_devices(), tokens)
        facts = {"steps": steps, "devices": describe_devices(), "token_fill": fill}
        if is_first_host() and last_step(workdir) < steps:
            write_json(workdir / STEPS, facts)
        # What a run found before its first checkpoint may be of other settings.
        if is_first_host() and not last_step(workdir):
            (workdir / BEST).unlink(missing_ok=True)
        wait_for_all_hosts()
        best = BestEpoch(self._settings.patience, workdir)
        run_steps(
            self.trainer, self.feed, self._settings, workdir, lambda n: self._validate(n, best)
        )
        if is_first_host() and (done := last_step(workdir)) < steps:
            _log.info(
                "Stopped early at step %d: %s no longer improves.", done, self._settings.monitor
            )
            write_json(workdir / STEPS, facts | {"steps": done})
        self._keep(best)

    def restore(self, workdir: Path) -> None:
        """Take the weights of a run that has finished, and train no more."""
        with contextlib.closing(Checkpoints(workdir)) as checkpoints:
            steps = checkpoints.restore(self.trainer)
        if is_first_host() and not (workdir / STEPS).exists():  # It says that the run has finished.
            write_json(workdir / STEPS, {"steps": steps})
        self._keep(BestEpoch(0, workdir))

    def _keep(self, best: BestEpoch) -> None:
        if self._settings.keep_best:
            _log.info("Keeping the weights of validation %d, the best.", best.epoch)
            self.trainer.set_weights(best.weights)

    def features(self, name: str) -> NetworkFeatures:
        """A split's, in its order. Only held-out splits keep their logits."""
        feed, split = self._evaluation_feed(name), self._splits[name]
        outputs, quiet = self.trainer.infer(feed.batches()), not is_first_host()
        progress = tqdm(outputs, "Scoring", len(feed), False, delay=3, mininterval=1, disable=quiet)
        labels = len(self._labels.scheme.labels) if name not in ("train", "scheme") else 0
        logits, vectors = SpilledRows(len(split)), SpilledRows(len(split))
        for indices, some_logits, some_vectors in progress:
            real = indices >= 0
            logits.write(indices[real], some_logits[real][:, :labels])
            vectors.write(indices[real], some_vectors[real])
        main_groups = len(self._labels.scheme.main_groups)
        return NetworkFeatures(logits.finished(), vectors.finished(), split.examples, main_groups)

    def _validate(self, count: int, best: BestEpoch) -> Validation:
        if "validation" not in self._splits:
            return Validation({})
        figures, settings = self._figures(), self._settings
        score = -figures["loss"] if settings.monitor == "loss" else figures[settings.monitor]
        if score > best.score and (settings.keep_best or settings.patience):
            best.keep(count, score, weights_of(self.trainer.model()) if settings.keep_best else {})
        return Validation(figures, best.is_stale(count))

    def _figures(self) -> dict[str, float]:
        """Of the network alone, at its deepest level, with a cut tuned as the model's will be."""
        scheme, logits = self._labels.scheme, self.features("validation").logits
        codes = self._splits["validation"].codes(scheme.name)
        groups, labels = len(scheme.main_groups), scheme.main_groups or scheme.subclasses
        truths: Sequence[Sequence[str]] = [
            at_level(own, GROUP if groups else SUBCLASS) for own in codes
        ]
        losses: list[float] = []
        candidates: list[Candidates] = []
        for rows in chunks(range(len(codes)), _PATENTS_AT_ONCE):
            targets = jnp.asarray(np.stack([scheme.targets(codes[row]) for row in rows]))
            stacked = jnp.asarray(logits[rows])[None]
            losses += patent_losses(self._loss, stacked, targets, groups).tolist()
            own = logits[rows, -len(labels) :]
            scores = softmax(own, 1) if self._loss.name == "softmax" else expit(own.astype(float))
            candidates += best_of(scores, labels)
        if any(truths):
            candidates, truths = judged(candidates, truths)
        some = np.random.default_rng(0).permutation(len(truths))[:_ENOUGH_FOR_A_CUT].tolist()
        rule = DecisionRule.tuned([candidates[row] for row in some], [truths[row] for row in some])
        figures = score_rankings(list(map(rule.decide, candidates)), truths)
        return {"loss": float(np.mean(losses))} | {name: figures[name] for name in _VALIDATED}


def fit_and_score(
    inputs: BaselineInputs, workdir: Path, model: Trainable, gather: Gather | None = None
) -> Scores:
    """A neural baseline's whole run."""
    scheme_texts = embed_scheme_texts(inputs.labels.short_texts, inputs.data.preprocessor)
    fitting = Fitting(model, inputs.data, inputs.labels, scheme_texts, inputs.settings, gather)
    fitting.run(workdir)
    return {name: expit(fitting.features(name).logits) for name in inputs.held_out}
