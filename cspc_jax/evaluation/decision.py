"""Which labels are assigned, and which patents may pass without review. Tuned on validation."""

import dataclasses
import math
from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from cspc_jax.evaluation.metrics import LabelCounts, Ranking, best_labels, score_rankings

MOST_ASSIGNED = 5
_FEWEST_TO_TRUST = 20  # A precision measured on fewer patents promises nothing.


Candidates = Sequence[tuple[str, float]]  # One patent's best labels and their scores, best first.


def best_of(
    scores: Float[np.ndarray, "B C"], labels: Sequence[str], top: int = MOST_ASSIGNED
) -> list[Candidates]:
    """A label that no voter or answer named has no score, and must not be right by luck."""
    best = (np.argsort(-row, kind="stable")[:top] for row in scores)
    return [
        [(labels[column], float(row[column])) for column in columns if row[column] != 0]
        for row, columns in zip(scores, best, strict=True)
    ]


@dataclasses.dataclass(frozen=True)
class DecisionRule:
    """Assign the best label, and any of the best five that reaches `cut`."""

    cut: float = 0.5
    # (Lowest score, precision of the best labels that reach it), by falling score.
    precision_curve: Sequence[tuple[float, float]] = ()

    @classmethod
    def tuned(
        cls, candidates: Sequence[Candidates], truths: Sequence[Sequence[str]]
    ) -> "DecisionRule":
        rankings = list(map(cls().decide, candidates))

        def merit(cut: float) -> float:
            counts = LabelCounts.of([_assigned(r.symbols, r.scores, cut) for r in rankings], truths)
            return counts.micro()["f1"] + counts.macro()["f1"]

        runners_up = [score for ranking in rankings for score in ranking.scores[1:]] or [0.5]
        cuts = np.quantile(runners_up, np.linspace(0.5, 1, 51)).tolist()
        confidence, correct = best_labels(rankings, truths)
        order = np.argsort(-confidence)
        precision = np.cumsum(correct[order]) / np.arange(1, len(order) + 1)
        curve = list(zip(confidence[order].tolist(), precision.tolist(), strict=True))
        return cls(max(cuts, key=merit), curve[_FEWEST_TO_TRUST - 1 :: 1 + len(curve) // 1000])

    def decide(self, candidates: Candidates) -> Ranking:
        symbols, scores = [symbol for symbol, _ in candidates], [score for _, score in candidates]
        return Ranking(symbols, scores, _assigned(symbols, scores, self.cut))

    def accepted_from(self, precision: float) -> float:
        """The lowest score from which best labels were this precise on validation."""
        return min((s for s, p in self.precision_curve if p >= precision), default=math.inf)

    def figures(
        self, rankings: Sequence[Ranking], truths: Sequence[Sequence[str]]
    ) -> dict[str, float]:
        confidence, correct = best_labels(rankings, truths)
        accepted = confidence >= self.accepted_from(0.9)
        figures = score_rankings(rankings, truths) | {
            "accepted_at_90": 100 * float(accepted.mean())
        }
        if accepted.any():
            figures["precision_of_accepted"] = 100 * float(correct[accepted].mean())
        return {"patents": len(truths)} | {name: round(value, 1) for name, value in figures.items()}


def _assigned(symbols: Sequence[str], scores: Sequence[float], cut: float) -> Sequence[str]:
    return symbols[: max(1, sum(score >= cut for score in scores[:MOST_ASSIGNED]))]
