"""What a config's `get_baseline()` returns, and what that is given. See docs/extending.md."""

import dataclasses
import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

from cspc_jax.config_schema import Rule, Settings
from cspc_jax.data.dataset import Split
from cspc_jax.data.loading import Data
from cspc_jax.evaluation.held_out import Scores
from cspc_jax.labels.scheme import Scheme
from cspc_jax.labels.space import LabelSpace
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
