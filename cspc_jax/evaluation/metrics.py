"""Scores of ranked predictions against true codes, in percent."""

import collections
import dataclasses
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

CUTOFFS = (1, 3, 5)  # The k of P@k. A run keeps each patent's five best labels.


class Ranking(NamedTuple):
    """One patent's best labels, best first."""

    symbols: Sequence[str]
    scores: Sequence[float]
    assigned: Collection[str]


@dataclasses.dataclass
class LabelCounts:
    right: collections.Counter[str]
    predicted: collections.Counter[str]
    true: collections.Counter[str]

    @classmethod
    def of(
        cls, predicted: Iterable[Collection[str]], true: Iterable[Collection[str]]
    ) -> "LabelCounts":
        counts = cls(collections.Counter(), collections.Counter(), collections.Counter())
        for own, truth in zip(predicted, true, strict=True):
            counts.right.update(set(own) & set(truth))
            counts.predicted.update(own)
            counts.true.update(truth)
        return counts

    def of_label(self, label: str) -> dict[str, float]:
        return _ratios(self.right[label], self.predicted[label], self.true[label])

    def micro(self) -> dict[str, float]:
        return _ratios(self.right.total(), self.predicted.total(), self.true.total())

    def macro(self) -> dict[str, float]:
        """Averaged over the labels that are true of at least one patent."""
        rows = [self.of_label(label) for label in self.true] or [_ratios(0, 0, 0)]
        return {name: sum(row[name] for row in rows) / len(rows) for name in rows[0]}


def _ratios(right: int, predicted: int, true: int) -> dict[str, float]:
    return {
        "precision": 100 * right / max(predicted, 1),
        "recall": 100 * right / max(true, 1),
        "f1": 200 * right / max(predicted + true, 1),
    }


def ranking_figures(
    rankings: Sequence[Ranking], truths: Sequence[Sequence[str]]
) -> dict[str, float]:
    """The figures that need no decision rule. WIPO's three are those of Fall et al. (2003)."""
    hits, primaries = _hits(rankings, truths), _hits(rankings, [truth[:1] for truth in truths])
    sizes = np.maximum([len(truth) for truth in truths], 1)
    shares = {
        "primary_in_top_3": primaries[:, :3].any(1).mean(),
        "any_in_top_3": hits[:, :3].any(1).mean(),
        "top_prediction": primaries[:, 0].mean(),
        "three_guesses": primaries[:, :3].any(1).mean(),
        "all_categories": hits[:, 0].mean(),
    }
    for k in CUTOFFS:
        shares |= {f"{name}_at_{k}": share for name, share in _at(hits[:, :k], sizes).items()}
    return {name: 100 * float(share) for name, share in shares.items()}


def _hits(rankings: Sequence[Ranking], truths: Sequence[Sequence[str]]) -> Bool[np.ndarray, "B K"]:
    """A place that a short ranking leaves empty is a miss."""
    hits = np.zeros((len(truths), max(CUTOFFS)), bool)
    for row, (ranking, truth) in enumerate(zip(rankings, truths, strict=True)):
        best = ranking.symbols[: max(CUTOFFS)]
        hits[row, : len(best)] = [symbol in truth for symbol in best]
    return hits


def _at(hits: Bool[np.ndarray, "B k"], sizes: Int[np.ndarray, " B"]) -> dict[str, float]:
    """Of the k best labels, whatever they score. `sizes` counts each patent's true codes."""
    k = hits.shape[1]
    gains = 1 / np.log2(np.arange(k) + 2)
    ideal = np.cumsum(gains)[np.minimum(sizes, k) - 1]
    precision, recall = hits.mean(), (hits.sum(1) / sizes).mean()
    return {
        "p": precision,
        "r": recall,
        "f1": 2 * precision * recall / (precision + recall or 1),
        "pooled_r": hits.sum() / sizes.sum(),
        "ndcg": (hits @ gains / ideal).mean(),
    }


def score_rankings(
    rankings: Sequence[Ranking], truths: Sequence[Sequence[str]]
) -> dict[str, float]:
    """`truths` has each patent's primary code first."""
    assigned = LabelCounts.of([ranking.assigned for ranking in rankings], truths)
    confidence, correct = best_labels(rankings, truths)
    figures = ranking_figures(rankings, truths) | {
        "micro_f1": assigned.micro()["f1"],
        "macro_f1": assigned.macro()["f1"],
        "calibration_error": calibration_error(confidence, correct),
    }
    for k in (1, 5):
        macro = LabelCounts.of([top_k(ranking, k) for ranking in rankings], truths).macro()
        figures |= {f"top{k}_macro_{name}": value for name, value in macro.items()}
    return figures


def top_k(ranking: Ranking, k: int) -> Sequence[str]:
    """The paper's TOP@k: the k best labels that also score over 0.5."""
    return ranking.symbols[: sum(score > 0.5 for score in ranking.scores[:k])]


def best_labels(
    rankings: Sequence[Ranking], truths: Sequence[Sequence[str]]
) -> tuple[Float[np.ndarray, " B"], Bool[np.ndarray, " B"]]:
    """Each best label's score, and whether it is true. A patent without labels is wrong."""
    pairs = zip(rankings, truths, strict=True)
    return (
        np.array([ranking.scores[0] if ranking.scores else 0.0 for ranking in rankings]),
        np.array([bool(r.symbols) and r.symbols[0] in truth for r, truth in pairs], bool),
    )


def calibration_error(
    confidence: Float[np.ndarray, " B"], correct: Bool[np.ndarray, " B"], bins: int = 10
) -> float:
    """The gap between score and accuracy in bins of equal width, weighted by their patents."""
    bin_of = np.minimum((confidence * bins).astype(int), bins - 1)
    return 100 * float(np.abs(np.bincount(bin_of, confidence - correct)).sum() / len(correct))
