"""The trained classifier, as programs use it."""

import copy
import dataclasses
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from jaxtyping import Float

from cspc_jax.chunks import chunks
from cspc_jax.data.examples import Example
from cspc_jax.data.vector_cache import vector_cache_dir
from cspc_jax.errors import CspcError
from cspc_jax.evaluation.metrics import Ranking
from cspc_jax.files.objects import Patents, entries_from, frame_of
from cspc_jax.inference.doubts import doubt_about
from cspc_jax.inference.explain import explain_example
from cspc_jax.inference.predictions import Label, Prediction
from cspc_jax.inference.ready import READY_MODEL
from cspc_jax.inference.trained import TrainedModel
from cspc_jax.models.operations import unit_rows
from cspc_jax.patents.record import NO_TEXT, Patent
from cspc_jax.storage import local_or_hub

PATENTS_AT_ONCE = 64


class Classifier:
    """Assigns IPC subclasses to patents. Get one from `Classifier.load`."""

    def __init__(self, model: TrainedModel):
        self._model = model

    @classmethod
    def load(
        cls,
        model: str | os.PathLike[str] | None = None,
        *,
        cache: bool = False,
        trust_code: bool = False,
    ) -> "Classifier":
        """Open the ready model, or an exported one by its folder or its name on the hub.

        With `cache`, text vectors are kept on disk and reused; without, nothing is written.
        `trust_code` lets a model that has code of its own run it.
        """
        cache_dir = vector_cache_dir() if cache else None
        folder = READY_MODEL if model is None else local_or_hub(model)
        return cls(TrainedModel.load(folder, cache_dir, trust_code))

    @property
    def labels(self) -> tuple[str, ...]:
        """The subclasses that it can assign."""
        return tuple(self._model.scheme.subclasses)

    def describe(self) -> dict[str, Any]:
        """The labels with their titles, the scheme's version, the config and the scores."""
        labels = []
        for symbol in self.labels:
            title, source, link = self._model.captions[symbol]
            marks = {"title_source": source, "link": link} if source else {}
            labels.append({"symbol": symbol, "title": title, **marks})
        about = copy.deepcopy(self._model.about)
        return {"scheme": self._model.scheme.version, **about, "labels": labels}

    def warm_up(self) -> None:
        """Compile everything now, so that no later call waits for it."""
        self._model.preprocessor.encoder.compile()
        self._model.preprocessor.selector.compile()
        self.predict([Patent(title="Kite")], explain=True)

    def predict(
        self,
        patents: Patents,
        *,
        top: int = 5,
        min_precision: float | None = None,
        explain: bool = False,
        columns: Mapping[str, str] | None = None,
        as_frame: bool = False,
    ) -> Any:
        """A list of one prediction per patent, in order, with its `top` best labels.

        `patents` is a DataFrame, or `Patent`s, dicts or drafts as strings. With `min_precision`,
        such as 0.9, `review` marks the patents whose best label scores below the level that was
        that precise on validation. `unsure` gives the reason where the labels should not be used.
        """
        if top < 1 or not 0 < (1 if min_precision is None else min_precision) <= 1:
            raise CspcError("--top must be at least 1, and --min-precision in (0, 1], such as 0.9.")
        predictions, review = [], None if min_precision is None else True
        for chunk in chunks(entries_from(patents, columns), PATENTS_AT_ONCE):
            results = self._predict(
                [e.patent for e in chunk if e.patent], top, min_precision, explain
            )
            predictions += [
                next(results) if e.patent else Prediction(e.id, (), review, e.reason) for e in chunk
            ]
        return frame_of(list(map(_as_row, predictions)), patents) if as_frame else predictions

    def explain(self, patent: Patents, *, top: int = 5) -> Prediction:
        """A prediction whose `explanation` is filled in."""
        return self.predict([patent], top=top, explain=True)[0]

    def embed(
        self, patents: Patents, *, columns: Mapping[str, str] | None = None, as_frame: bool = False
    ) -> Any:
        """An array with a row of length 1 per patent: the vector that the model classifies.

        A patent without text has a row of NaN.
        """
        rows: list[Float[np.ndarray, " D"]] = []
        for chunk in chunks(entries_from(patents, columns), PATENTS_AT_ONCE):
            examples = self._model.preprocessor([e.patent or Patent() for e in chunk])
            vectors = unit_rows(self._model.features(examples).vectors)
            rows += [
                x if any(e.texts) else x * np.nan for x, e in zip(vectors, examples, strict=True)
            ]
        vectors = np.array(
            rows or np.zeros((0, self._model.preprocessor.encoder.width)), np.float32
        )
        return frame_of(vectors, patents) if as_frame else vectors

    def _predict(
        self, patents: Sequence[Patent], top: int, min_precision: float | None, explain: bool
    ) -> Iterator[Prediction]:
        examples = self._model.preprocessor(patents)
        scores = self._model.blend(self._model.features(examples))
        rankings = self._model.rule.rank(scores, self.labels, top)
        for patent, example, ranking in zip(patents, examples, rankings, strict=True):
            prediction = self._prediction(patent, example, ranking, min_precision)
            if explain and prediction.labels:
                why = explain_example(self._model, patent, example, ranking)
                prediction = dataclasses.replace(prediction, explanation=why)
            yield prediction

    def _prediction(
        self, patent: Patent, example: Example, ranking: Ranking, min_precision: float | None
    ) -> Prediction:
        if not any(example.texts):
            return Prediction(example.id, (), None if min_precision is None else True, NO_TEXT)
        labels = tuple(
            self._label(symbol, score, assigned=symbol in ranking.assigned)
            for symbol, score in zip(ranking.symbols, ranking.scores, strict=True)
        )
        is_calibrated = self._model.blend.mix is not None
        unsure, review = doubt_about(patent, labels[0].score if is_calibrated else None), None
        if min_precision is not None:
            review = bool(unsure) or labels[0].score < self._model.rule.accepted_from(min_precision)
        return Prediction(example.id, labels, review=review, unsure=unsure)

    def _label(self, symbol: str, score: float, assigned: bool) -> Label:
        caption = self._model.captions[symbol]
        return Label(symbol, caption.title, score, assigned, caption.source, caption.link)


def _as_row(prediction: Prediction) -> dict[str, Any]:
    labels = prediction.labels
    return {
        "id": prediction.id,
        "best": labels[0].symbol if labels else None,
        "score": labels[0].score if labels else None,
        "assigned": [label.symbol for label in labels if label.assigned],
        "symbols": [label.symbol for label in labels],
        "scores": [label.score for label in labels],
    } | {name: getattr(prediction, name) for name in ("review", "unsure", "error", "explanation")}
