"""What a config's `get_baseline()` returns, and what that is given. See docs/extending.md."""

import dataclasses
import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from cspc_jax.classifier.parts.blend import NetworkFeatures, Scored
from cspc_jax.classifier.parts.ranking import Ranker
from cspc_jax.classifier.parts.terms import Terms, document_of
from cspc_jax.config_schema import Rule, Settings
from cspc_jax.data.dataset.dataset import Split
from cspc_jax.data.loading import Data
from cspc_jax.evaluation.held_out import Evaluation, Scores
from cspc_jax.labels.scheme import Scheme
from cspc_jax.labels.space import LabelSpace
from cspc_jax.labels.target import Target
from cspc_jax.training.second_stage.corpus import Corpus
from cspc_jax.training.second_stage.groups import fit_groups, rows_to_fit_groups
from cspc_jax.training.second_stage.rules import evaluate_targets
from cspc_jax.training.settings import as_config


@dataclasses.dataclass(frozen=True)
class BaselineInputs:
    settings: Settings
    data: Data
    labels: LabelSpace

    @functools.cached_property
    def config(self) -> Any:
        """As its file has it, with the baseline's own keys."""
        return as_config(self.settings)

    def size(self, key: str) -> int:
        """A key under `baseline` that counts something."""
        Rule(least=1).check(f"baseline.{key}", self.config.baseline[key])
        return self.config.baseline[key]

    @property
    def scheme(self) -> Scheme:
        return self.labels.scheme

    @property
    def train(self) -> Split:
        return self.data.train

    @property
    def train_labels(self) -> list[list[str]]:
        return self.labels.known(self.train.subclasses)

    @property
    def held_out(self) -> dict[str, Split]:
        return self.data.held_out


Baseline = Callable[[BaselineInputs, Path], Scores | None]  # None: stopped before the end.


def evaluate_baseline(scores: Scores, inputs: BaselineInputs) -> dict[Target, Evaluation]:
    """A baseline scores subclasses. Within them, every baseline's groups are ranked by words."""
    data, labels, settings = inputs.data, inputs.labels, inputs.settings

    def score(split: str, rows: list[int]) -> Scored:
        nothing = np.zeros((len(rows), 0), np.float32)
        examples = [data.held_out[split][row] for row in rows]
        return Scored(NetworkFeatures(nothing, nothing, examples), scores[split][rows])

    groups = None
    if labels.group_tree:
        documents = (document_of(e, settings.blend.word_claims == "all") for e in data.train)
        terms = Terms.fit(documents, settings.blend.terms)
        corpus = Corpus.of(data, labels.scheme, settings)
        no_vectors = np.zeros((len(data.train), 0), np.float32)
        rows = rows_to_fit_groups(len(scores.get("validation", ())))
        validation = score("validation", rows) if rows else None
        groups = fit_groups(labels, corpus, settings, terms, no_vectors, validation)
    return evaluate_targets(Ranker(labels.scheme, groups), score, data.held_out)
