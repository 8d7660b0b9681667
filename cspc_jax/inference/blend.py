"""From the network's logits to scores: alone, or blended with words and neighbours."""

import dataclasses
import functools
import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float
from scipy.sparse import csr_array
from scipy.special import expit, softmax

from cspc_jax.inference.calibration import UNCALIBRATED, fit_calibration, fit_weights, probabilities
from cspc_jax.inference.neighbours import Neighbours
from cspc_jax.inference.words import WordModel, document_of
from cspc_jax.labels.scheme import Scheme

# Each signal is in logarithms, so the blend is a weighted product. The floors keep one
# signal's zero from being a veto.
_START = {"network": 0.7, "frequency": 0.0, "words": 1.0, "neighbours": 0.2}
_WORDS_FLOOR, _VOTE_FLOOR = 0.03, 0.02
_VOTE_SHARPNESS = 20
_PATENTS_AT_ONCE = 256  # The signals take many times the memory of the scores.


class NetworkFeatures(NamedTuple):
    logits: Float[np.ndarray, "B C"]
    vectors: Float[np.ndarray, "B D"]
    texts: Sequence[Sequence[str]]  # Each patent's title, abstract and selected claims.

    def part(self, start: int, stop: int) -> "NetworkFeatures":
        return NetworkFeatures(
            self.logits[start:stop], self.vectors[start:stop], self.texts[start:stop]
        )


@dataclasses.dataclass(frozen=True)
class NeighbourVote:
    neighbours: Neighbours
    scheme: Scheme
    voters: int

    def __call__(self, vectors: Float[np.ndarray, "B D"]) -> Float[np.ndarray, "B C"]:
        nearest, cosines = self.neighbours.index.nearest(vectors, self.voters)
        shares = softmax(_VOTE_SHARPNESS * cosines, axis=1)
        pairs = zip(nearest, shares, strict=True)
        return np.stack([share @ self._labels[rows] for rows, share in pairs])

    @functools.cached_property
    def _labels(self) -> csr_array:
        return self.neighbours.indicators(self.scheme)


@dataclasses.dataclass(frozen=True)
class Blend:
    label_counts: Sequence[float] = ()  # Of the training patents.
    words: WordModel | None = None
    vote: NeighbourVote | None = None
    weights: dict[str, float] | None = None  # None: the network's own sigmoid, as in the paper.
    calibration: Sequence[float] = UNCALIBRATED

    def __call__(self, features: NetworkFeatures) -> Float[np.ndarray, "B C"]:
        scores = np.zeros(features.logits.shape)
        for start in range(0, len(scores), _PATENTS_AT_ONCE):
            stop = start + _PATENTS_AT_ONCE
            scores[start:stop] = self._scores(features.part(start, stop))
        return scores

    def _scores(self, features: NetworkFeatures) -> Float[np.ndarray, "B C"]:
        if self.weights is None:
            return expit(features.logits.astype(np.float64))
        signals = self._signals(features)
        logits = np.sum([weight * signals[name] for name, weight in self.weights.items()], 0)
        return probabilities(logits, self.calibration)

    def unfitted(self) -> "Blend":
        """With the usual weights, for want of validation patents."""
        absent = {"words": not self.words, "neighbours": not self.vote}
        return dataclasses.replace(
            self, weights={k: w for k, w in _START.items() if not absent.get(k)}
        )

    def fitted(self, features: NetworkFeatures, truth: Bool[np.ndarray, "B C"]) -> "Blend":
        signals = self._signals(features)
        stacked = np.stack(list(signals.values()), axis=-1)
        weights = fit_weights(stacked, truth, [_START[name] for name in signals])
        return dataclasses.replace(
            self,
            weights=dict(zip(signals, weights, strict=True)),
            calibration=fit_calibration(stacked @ np.array(weights), truth),
        )

    def _signals(self, features: NetworkFeatures) -> dict[str, Float[np.ndarray, "B C"]]:
        frequency = np.broadcast_to(
            np.log1p(np.array(self.label_counts, np.float32)), features.logits.shape
        )
        signals = {"network": features.logits, "frequency": frequency}
        if self.words:
            scores = self.words(map(document_of, features.texts))
            signals["words"] = np.log(np.maximum(scores, 0) + _WORDS_FLOOR)
        if self.vote:
            signals["neighbours"] = np.log(self.vote(features.vectors) + _VOTE_FLOOR)
        return signals

    def save(self, folder: Path) -> None:
        if self.words:
            self.words.save(folder)
        stored = {
            "voters": self.vote.voters if self.vote else 0,
            "weights": self.weights,
            "calibration": self.calibration,
            "label_counts": self.label_counts,
        }
        (folder / "blend.json").write_text(json.dumps(stored))

    @classmethod
    def load(cls, folder: Path, scheme: Scheme, neighbours: Neighbours) -> "Blend":
        stored = json.loads((folder / "blend.json").read_bytes())
        if "label_counts" not in stored:  # Format 1.
            stored["label_counts"] = neighbours.indicators(scheme).sum(0).tolist()
        return cls(
            label_counts=stored["label_counts"],
            words=WordModel.load(folder) if "words" in (stored["weights"] or ()) else None,
            vote=NeighbourVote(neighbours, scheme, stored["voters"]) if stored["voters"] else None,
            weights=stored["weights"],
            calibration=stored["calibration"],
        )
