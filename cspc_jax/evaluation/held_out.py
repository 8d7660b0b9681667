"""Any system's scores, judged in the one way: a rule tuned on validation, then the figures."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from jaxtyping import Float

from cspc_jax.evaluation.decision import DecisionRule
from cspc_jax.evaluation.metrics import Ranking

# For each held-out split, scores between 0 and 1 in the order of the scheme's subclasses.
Scores = dict[str, Float[np.ndarray, "B C"]]


@dataclasses.dataclass(frozen=True)
class Evaluation:
    rule: DecisionRule
    rankings: dict[str, list[Ranking]]
    figures: dict[str, dict[str, Any]]

    @classmethod
    def of(
        cls, scores: Scores, truths: Mapping[str, Sequence[Sequence[str]]], labels: Sequence[str]
    ) -> "Evaluation":
        rule = DecisionRule()
        if "validation" in scores:
            rule = DecisionRule.tuned(scores["validation"], labels, truths["validation"])
        rankings = {name: rule.rank(scores[name], labels) for name in scores}
        figures = {name: rule.figures(rankings[name], truths[name]) for name in scores}
        return cls(rule, rankings, figures)
