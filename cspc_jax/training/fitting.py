"""A module trained on a run's patents: CSPC-LA and the neural baselines alike."""

import logging
from pathlib import Path

import numpy as np
from scipy.special import expit
from tqdm import tqdm

from cspc_jax.config_schema import Settings
from cspc_jax.data.dataset import Split
from cspc_jax.data.feed import Gather
from cspc_jax.data.label_texts import embed_scheme_texts
from cspc_jax.data.loading import Data
from cspc_jax.devices.hosts import describe_devices, is_first_host
from cspc_jax.evaluation.decision import DecisionRule
from cspc_jax.evaluation.held_out import Scores
from cspc_jax.evaluation.metrics import ranking_figures
from cspc_jax.inference.blend import NetworkFeatures
from cspc_jax.labels.space import LabelSpace
from cspc_jax.storage import write_json
from cspc_jax.training.baseline import BaselineInputs
from cspc_jax.training.loop import EpochReport, run_steps
from cspc_jax.training.optimizer import make_optimizer
from cspc_jax.training.plan import batch_layout, evaluation_feed, training_feed
from cspc_jax.training.step import Trainable
from cspc_jax.training.trainer import Trainer
from cspc_jax.training.workdir import STEPS, last_step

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
        self._settings, self._labels = settings.train, labels
        self._splits = data.dataset.splits | ({"scheme": scheme_texts} if labels.groups else {})
        layout = batch_layout(settings, data.preprocessor.encoder, labels)
        if gather:
            layout = layout._replace(max_tokens=0, gather=gather)
        self.feed = training_feed(data, scheme_texts, labels, settings, layout)
        self._evaluation_feeds = {
            name: evaluation_feed(split, settings.train.batch_size, layout)
            for name, split in self._splits.items()
        }
        data.preprocessor.release_devices()
        optimizer = make_optimizer(model, settings.train, len(self.feed))
        self.trainer = Trainer(model, optimizer, settings.train.seed)

    def run(self, workdir: Path) -> None:
        """Train to the last step, from the newest checkpoint if there is one."""
        steps, fill = len(self.feed), self.feed.plan.token_fill
        tokens = f"{fill:.0%} token fill" if fill else "no tokens to pack"
        _log.info("%d steps on %s, %s.", steps, describe_devices(), tokens)
        if is_first_host() and last_step(workdir) < steps:
            facts = {"steps": steps, "devices": describe_devices(), "token_fill": fill}
            write_json(workdir / STEPS, facts)
        run_steps(self.trainer, self.feed, self._settings, workdir, self._validate)

    def features(self, name: str) -> NetworkFeatures:
        """A split's, in its order. Only held-out splits keep their logits."""
        feed, split = self._evaluation_feeds[name], self._splits[name]
        outputs, quiet = self.trainer.infer(feed.batches()), not is_first_host()
        progress = tqdm(outputs, "Scoring", len(feed), False, delay=3, mininterval=1, disable=quiet)
        labels = len(self._labels.scheme.subclasses) if name not in ("train", "scheme") else 0
        logits, vectors = np.zeros((len(split), labels), np.float32), np.zeros(0, np.float32)
        for indices, some_logits, some_vectors in progress:
            if not len(vectors):
                vectors = np.zeros((len(split), some_vectors.shape[-1]), np.float32)
            real = indices >= 0
            logits[indices[real]] = some_logits[real][:, :labels]
            vectors[indices[real]] = some_vectors[real]
        return NetworkFeatures(logits=logits, vectors=vectors, examples=split.examples)

    def all_features(self) -> dict[str, NetworkFeatures]:
        return {name: self.features(name) for name in self._splits}

    def _validate(self, epoch: int) -> EpochReport:
        if "validation" not in self._splits:
            return EpochReport({})
        logits = self.features("validation").logits
        rankings = DecisionRule().rank(logits, self._labels.scheme.subclasses)
        return EpochReport(ranking_figures(rankings, self._splits["validation"].subclasses))


def fit_and_score(
    inputs: BaselineInputs, workdir: Path, model: Trainable, gather: Gather | None = None
) -> Scores:
    """A neural baseline's whole run."""
    scheme_texts = embed_scheme_texts(inputs.labels.short_texts, inputs.data.preprocessor)
    fitting = Fitting(model, inputs.data, inputs.labels, scheme_texts, inputs.settings, gather)
    fitting.run(workdir)
    return {name: expit(fitting.features(name).logits) for name in inputs.held_out}
