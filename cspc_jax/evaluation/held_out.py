"""Any system's best labels, judged in the one way: a rule tuned on validation, then the figures."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from jaxtyping import Float

from cspc_jax.evaluation.decision import Candidates, DecisionRule
from cspc_jax.evaluation.metrics import Ranking

# For each held-out split, scores between 0 and 1 in the order of the scheme's subclasses.
Scores = dict[str, Float[np.ndarray, "B C"]]


@dataclasses.dataclass(frozen=True)
class Evaluation:
    rule: DecisionRule
    rankings: dict[str, list[Ranking]]
    truths: Mapping[str, Sequence[Sequence[str]]]

    @classmethod
    def of(
        cls,
        candidates: Mapping[str, Sequence[Candidates]],
        truths: Mapping[str, Sequence[Sequence[str]]],
    ) -> "Evaluation":
        rule = DecisionRule()
        if any(truths.get("validation", ())):
            rule = DecisionRule.tuned(*judged(candidates["validation"], truths["validation"]))
        rankings = {split: list(map(rule.decide, each)) for split, each in candidates.items()}
        return cls(rule, rankings, truths)

    @property
    def figures(self) -> dict[str, dict[str, Any]]:
        return {
            split: self.rule.figures(*judged(rankings, self.truths[split]))
            for split, rankings in self.rankings.items()
            if any(self.truths[split])
        }

    def answer(self, split: str, row: int) -> dict[str, Any]:
        """All that the figures need of one patent."""
        return {"truth": self.truths[split][row]} | self.rankings[split][row]._asdict()


def judged(
    answers: Sequence[Any], truths: Sequence[Sequence[str]]
) -> tuple[list[Any], list[Sequence[str]]]:
    """Without the patents whose codes stop above the level."""
    rows = [row for row, truth in enumerate(truths) if truth]
    return [answers[row] for row in rows], [truths[row] for row in rows]
