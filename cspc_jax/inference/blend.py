"""From the network's logits to scores: alone, or blended with words and neighbours."""

import dataclasses
import functools
import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Float
from scipy.sparse import csr_array
from scipy.special import expit, softmax

from cspc_jax.inference.calibration import UNCALIBRATED, fit_calibration, fit_weights, probabilities
from cspc_jax.inference.neighbours import Neighbours
from cspc_jax.inference.words import WordModel, document_of
from cspc_jax.labels.scheme import Scheme
from cspc_jax.patents.symbols import subclasses_of

# Each signal is in logarithms, so the blend is a weighted product. The floors keep one
# signal's zero from being a veto.
_START = {"network": 0.7, "frequency": 0.0, "words": 1.0, "neighbours": 0.2}
_WORDS_FLOOR, _VOTE_FLOOR = 0.03, 0.02
_VOTE_SHARPNESS = 20
_PATENTS_AT_ONCE = 256  # The signals take many times the memory of the scores.


class Evidence(NamedTuple):
    logits: Float[np.ndarray, "B C"]
    vectors: Float[np.ndarray, "B D"]
    texts: Sequence[Sequence[str]]  # Each patent's title, abstract and selected claims.

    def part(self, start: int, stop: int) -> "Evidence":
        return Evidence(self.logits[start:stop], self.vectors[start:stop], self.texts[start:stop])


@dataclasses.dataclass(frozen=True)
class Blend:
    scheme: Scheme
    neighbours: Neighbours
    words: WordModel | None = None
    voters: int = 0
    weights: dict[str, float] | None = None  # None: the network's own sigmoid, as in the paper.
    calibration: Sequence[float] = UNCALIBRATED

    def __call__(self, evidence: Evidence) -> Float[np.ndarray, "B C"]:
        scores = np.zeros(evidence.logits.shape)
        for start in range(0, len(scores), _PATENTS_AT_ONCE):
            stop = start + _PATENTS_AT_ONCE
            scores[start:stop] = self._scores(evidence.part(start, stop))
        return scores

    def _scores(self, evidence: Evidence) -> Float[np.ndarray, "B C"]:
        if self.weights is None:
            return expit(evidence.logits.astype(np.float64))
        signals = self._signals(evidence)
        logits = np.sum([weight * signals[name] for name, weight in self.weights.items()], 0)
        return probabilities(logits, self.calibration)

    def unfitted(self) -> "Blend":
        """With the usual weights, for want of validation patents."""
        absent = {"words": not self.words, "neighbours": not self.voters}
        return dataclasses.replace(
            self, weights={k: w for k, w in _START.items() if not absent.get(k)}
        )

    def fitted(self, evidence: Evidence, truths: Sequence[Sequence[str]]) -> "Blend":
        signals = self._signals(evidence)
        stacked = np.stack(list(signals.values()), axis=-1)
        truth = self.scheme.indicators(truths).toarray() > 0
        weights = fit_weights(stacked, truth, [_START[name] for name in signals])
        return dataclasses.replace(
            self,
            weights=dict(zip(signals, weights, strict=True)),
            calibration=fit_calibration(stacked @ np.array(weights), truth),
        )

    def _signals(self, evidence: Evidence) -> dict[str, Float[np.ndarray, "B C"]]:
        frequency = np.broadcast_to(np.log1p(self._labels.sum(0)), evidence.logits.shape)
        signals = {"network": evidence.logits, "frequency": frequency}
        if self.words:
            scores = self.words(map(document_of, evidence.texts))
            signals["words"] = np.log(np.maximum(scores, 0) + _WORDS_FLOOR)
        if self.voters:
            nearest, cosines = self.neighbours.index.nearest(evidence.vectors, self.voters)
            shares = softmax(_VOTE_SHARPNESS * cosines, axis=1)
            votes = [
                share @ self._labels[rows] for rows, share in zip(nearest, shares, strict=True)
            ]
            signals["neighbours"] = np.log(np.stack(votes) + _VOTE_FLOOR)
        return signals

    @functools.cached_property
    def _labels(self) -> csr_array:
        return self.scheme.indicators(map(subclasses_of, self.neighbours.codes))

    def save(self, folder: Path) -> None:
        self.neighbours.save(folder)
        if self.words:
            self.words.save(folder)
        settings = {"voters": self.voters, "weights": self.weights, "calibration": self.calibration}
        (folder / "blend.json").write_text(json.dumps(settings, indent=1))

    @classmethod
    def load(cls, folder: Path, scheme: Scheme) -> "Blend":
        settings = json.loads((folder / "blend.json").read_bytes())
        words = WordModel.load(folder) if "words" in (settings["weights"] or ()) else None
        return cls(scheme, Neighbours.load(folder), words, **settings)
