"""The trained classifier, as programs use it."""

import copy
import dataclasses
import functools
import os
from collections.abc import Iterable, Sequence
from typing import Any

import jax
import numpy as np
from flax import nnx
from jaxtyping import Float

from cspc_jax.chunks import chunks
from cspc_jax.data.batches import Capacity, gather_graphs, gather_vectors
from cspc_jax.data.examples import Example
from cspc_jax.data.vector_cache import vector_cache_dir
from cspc_jax.errors import CspcError
from cspc_jax.evaluation.metrics import Ranking
from cspc_jax.inference.blend import NetworkFeatures
from cspc_jax.inference.explain import explain_example
from cspc_jax.inference.predictions import Label, Prediction
from cspc_jax.inference.trained import TrainedModel
from cspc_jax.models.graphs import Graphs
from cspc_jax.models.network import Outputs
from cspc_jax.patents.record import Patent
from cspc_jax.storage import local_or_hub

PATENTS_AT_ONCE = 64
_PATENTS_PER_CALL = 4
_NO_TEXT = "no title, abstract or claims"


class Classifier:
    """Assigns IPC subclasses to patents. Get one from `Classifier.load`."""

    def __init__(self, model: TrainedModel):
        self._model = model
        self._graph, self._state = nnx.split(model.network)
        self._capacity = Capacity.for_any(_PATENTS_PER_CALL, model.preprocessor.max_claims)

    @classmethod
    def load(cls, model: str | os.PathLike[str], *, cache: bool = False) -> "Classifier":
        """Open an exported model by its folder or its Hugging Face repository name.

        With `cache`, text vectors are kept on disk and reused; without, nothing is written.
        """
        cache_dir = vector_cache_dir() if cache else None
        return cls(TrainedModel.load(local_or_hub(model), cache_dir))

    @property
    def labels(self) -> tuple[str, ...]:
        """The subclasses that it can assign."""
        return tuple(self._model.scheme.subclasses)

    def describe(self) -> dict[str, Any]:
        """The labels with their titles, the scheme's version, the config and the scores."""
        scheme = self._model.scheme
        labels = [{"symbol": symbol, "title": scheme.titles[symbol]} for symbol in self.labels]
        return {"scheme": scheme.version, **copy.deepcopy(self._model.about), "labels": labels}

    def warm_up(self) -> None:
        """Compile everything now, so that no later call waits for it."""
        self._model.preprocessor.encoder.compile()
        self._model.preprocessor.selector.compile()
        self.predict([Patent(title="Kite")], explain=True)

    def predict(
        self,
        patents: Iterable[Patent],
        *,
        top: int = 5,
        min_precision: float | None = None,
        explain: bool = False,
    ) -> list[Prediction]:
        """One prediction per patent, in order, with its `top` best labels.

        With `min_precision`, such as 0.9, `review` marks the patents whose best label scores
        below the level that was that precise on validation.
        """
        if isinstance(patents, Patent):
            raise CspcError("predict takes several patents: write predict([patent]).")
        if top < 1 or not 0 < (1 if min_precision is None else min_precision) <= 1:
            raise CspcError("--top must be at least 1, and --min-precision in (0, 1], such as 0.9.")
        predictions = []
        for chunk in chunks(patents, PATENTS_AT_ONCE):
            examples = self._model.preprocessor(chunk)
            scores = self._model.blend(self._features(examples))
            rankings = self._model.rule.rank(scores, self.labels, top)
            for patent, example, ranking in zip(chunk, examples, rankings, strict=True):
                prediction = self._prediction(example, ranking, min_precision)
                if explain and prediction.labels:
                    why = explain_example(self._model, self._features, patent, example, ranking)
                    prediction = dataclasses.replace(prediction, explanation=why)
                predictions.append(prediction)
        return predictions

    def explain(self, patent: Patent, *, top: int = 5) -> Prediction:
        """A prediction whose `explanation` is filled in."""
        return self.predict([patent], top=top, explain=True)[0]

    def _prediction(
        self, example: Example, ranking: Ranking, min_precision: float | None
    ) -> Prediction:
        if not any(example.texts):
            return Prediction(example.id, (), None if min_precision is None else True, _NO_TEXT)
        labels = tuple(
            Label(symbol, self._model.scheme.titles[symbol], score, symbol in ranking.assigned)
            for symbol, score in zip(ranking.symbols, ranking.scores, strict=True)
        )
        if min_precision is None:
            return Prediction(example.id, labels)
        lowest = self._model.rule.accepted_from(min_precision)
        return Prediction(example.id, labels, review=labels[0].score < lowest)

    def _features(self, examples: Sequence[Example]) -> NetworkFeatures:
        logits, vectors = [], []
        for some in chunks(examples, _PATENTS_PER_CALL):
            texts = gather_vectors(some, self._capacity, self._model.preprocessor.encoder.width)
            outputs = _apply(self._graph, self._state, texts, gather_graphs(some, self._capacity))
            logits.append(np.asarray(outputs.logits)[0, : len(some)])
            vectors.append(np.asarray(outputs.patents)[: len(some)])
        texts_of_each = [example.texts for example in examples]
        return NetworkFeatures(np.concatenate(logits), np.concatenate(vectors), texts_of_each)


@functools.partial(jax.jit, static_argnums=0)
def _apply(
    graph: nnx.GraphDef, state: nnx.State, texts: Float[np.ndarray, "S D"], graphs: Graphs
) -> Outputs:
    return nnx.merge(graph, state)(texts, graphs)
