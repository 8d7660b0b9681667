"""A trained network made into a whole model: the word model, the indices, and the blend."""

import collections
import importlib.metadata
import logging
from collections.abc import Iterator

import numpy as np

from cspc_jax.config_schema import BlendSettings, Settings
from cspc_jax.data.dataset import Split
from cspc_jax.data.loading import Data
from cspc_jax.evaluation.decision import DecisionRule
from cspc_jax.inference.blend import Blend, NeighbourVote, NetworkFeatures
from cspc_jax.inference.main_groups import MainGroups
from cspc_jax.inference.neighbours import Neighbours
from cspc_jax.inference.trained import TrainedModel
from cspc_jax.inference.words import WordModel, document_of
from cspc_jax.labels.space import LabelSpace
from cspc_jax.models.bert import Bert
from cspc_jax.models.network import Network
from cspc_jax.models.operations import unit_rows

_LIBRARIES = ("jax", "flax", "optax", "jraph", "transformers", "tensorflow-datasets")
_ENOUGH_TO_FIT = 1500  # Validation patents, for eight numbers.
_SCHEME_EMPHASIS = 0.5

_log = logging.getLogger(__name__)


def assemble(
    fine_tuned: Bert | None,
    network: Network,
    features: dict[str, NetworkFeatures],
    data: Data,
    labels: LabelSpace,
    settings: Settings,
) -> TrainedModel:
    """Its decision rule is still untuned: see `TrainedModel.evaluated`."""
    neighbours = _neighbours(data.train, features["train"])
    preprocessor = data.preprocessor
    return TrainedModel(
        preprocessor=preprocessor.with_encoder(fine_tuned) if fine_tuned else preprocessor,
        network=network,
        network_settings=settings.model,
        scheme=labels.scheme,
        parents=labels.parents,
        blend=_blend(settings.blend, data, labels, neighbours, features.get("validation")),
        rule=DecisionRule(),
        neighbours=neighbours,
        groups=_main_groups(labels, features.get("scheme")),
        about={
            "config": settings.publishable(),
            "training_patents": len(data.train),
            "libraries": {name: importlib.metadata.version(name) for name in _LIBRARIES},
        },
    )


def _blend(
    settings: BlendSettings,
    data: Data,
    labels: LabelSpace,
    neighbours: Neighbours,
    validation: NetworkFeatures | None,
) -> Blend:
    if not (settings.calibrate or settings.words or settings.neighbours):
        return Blend()
    scheme = labels.scheme
    blend = Blend(
        label_counts=scheme.indicators(data.train.subclasses).sum(0).tolist(),
        words=_word_model(data.train, labels) if settings.words else None,
        vote=NeighbourVote(neighbours, scheme, settings.neighbours)
        if settings.neighbours
        else None,
    )
    if validation is None:
        return blend.unfitted()
    truths = data.truths["validation"][:_ENOUGH_TO_FIT]
    return blend.fitted(validation.part(0, len(truths)), scheme.indicators(truths).toarray() > 0)


def _word_model(train: Split, labels: LabelSpace) -> WordModel:
    _log.info("Fitting the word model.")
    scheme = labels.long_texts

    def documents() -> Iterator[str]:
        yield from (document_of(example.texts) for example in train)
        yield from (text for _, text in scheme)

    truths = [*train.subclasses, *([symbol] for symbol, _ in scheme)]
    emphasis = np.array([1] * len(train) + [_SCHEME_EMPHASIS] * len(scheme), np.float32)
    return WordModel.fit(documents, labels.scheme.indicators(truths), emphasis)


def _main_groups(labels: LabelSpace, features: NetworkFeatures | None) -> MainGroups:
    texts_of = collections.defaultdict(list)
    for index, text in enumerate(labels.short_texts):
        texts_of[text.id].append(index)
    groups = [group for group in labels.groups if group.symbol in texts_of]
    vectors = np.zeros((0, 0))
    if features and groups:
        vectors = np.stack([features.vectors[texts_of[group.symbol]].mean(0) for group in groups])
    return MainGroups(
        vectors=unit_rows(vectors).astype(np.float16),
        symbols=[group.symbol for group in groups],
        titles=[group.title for group in groups],
        in_ipc_list=[group.symbol in labels.ipc_symbols for group in groups],
    )


def _neighbours(train: Split, features: NetworkFeatures) -> Neighbours:
    ids, titles, codes = [], [], []
    for example in train:
        ids.append(example.id)
        titles.append(example.texts[0])
        codes.append(list(example.ipc))
    vectors = unit_rows(features.vectors).astype(np.float16)
    return Neighbours(vectors=vectors, ids=ids, titles=titles, codes=codes)
