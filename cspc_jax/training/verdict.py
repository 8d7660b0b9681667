"""Any system's scores, judged in the one way: a rule tuned on validation, then the figures."""

import dataclasses
from typing import Any

import numpy as np
from jaxtyping import Float

from cspc_jax.evaluation.decision import DecisionRule
from cspc_jax.evaluation.metrics import Ranking
from cspc_jax.training.inputs import Inputs

# For each held-out split, scores between 0 and 1 in the order of `inputs.scheme.subclasses`.
Scores = dict[str, Float[np.ndarray, "B C"]]


@dataclasses.dataclass(frozen=True)
class Verdict:
    rule: DecisionRule
    rankings: dict[str, list[Ranking]]
    figures: dict[str, dict[str, Any]]

    @classmethod
    def of(cls, inputs: Inputs, scores: Scores) -> "Verdict":
        splits, labels, rule = inputs.held_out, inputs.scheme.subclasses, DecisionRule()
        if "validation" in splits:
            rule = DecisionRule.tuned(scores["validation"], labels, splits["validation"].subclasses)
        rankings = {name: rule.rank(scores[name], labels) for name in splits}
        figures = {name: rule.figures(rankings[name], splits[name].subclasses) for name in splits}
        return cls(rule, rankings, figures)
