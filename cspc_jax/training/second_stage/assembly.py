"""A trained network made into a whole model: the word model, the indices, and the blend."""

import collections
import dataclasses
import importlib.metadata
import logging
import sys
from collections.abc import Iterator

import numpy as np

from cspc_jax.chunks import chunks
from cspc_jax.classifier.model import TrainedModel
from cspc_jax.classifier.parts.blend import Blend, NeighbourVote, NetworkFeatures
from cspc_jax.classifier.parts.main_groups import MainGroups
from cspc_jax.classifier.parts.neighbours import Neighbours
from cspc_jax.classifier.parts.seen import Seen
from cspc_jax.classifier.parts.terms import document_of
from cspc_jax.classifier.parts.words import WordModel
from cspc_jax.config_schema import BlendSettings, DataSettings, EncoderSettings, Settings
from cspc_jax.data.dataset.dataset import Dataset, Split
from cspc_jax.data.loading import Data
from cspc_jax.encoders.pinned import PinnedEncoder
from cspc_jax.errors import CspcError
from cspc_jax.files.reading import list_files
from cspc_jax.files.sources import find_source
from cspc_jax.labels.scheme_texts import by_main_group
from cspc_jax.labels.space import LabelSpace
from cspc_jax.models.low_rank import merged, updates_of
from cspc_jax.models.network import Network
from cspc_jax.models.operations import unit_rows
from cspc_jax.models.transformer import Transformer
from cspc_jax.patents.language import common_languages
from cspc_jax.patents.symbols import subclasses_of
from cspc_jax.storage.paths import user_path
from cspc_jax.training.second_stage.blend import fit_blend
from cspc_jax.training.second_stage.corpus import Corpus
from cspc_jax.training.second_stage.groups import fit_groups, rows_to_fit_groups
from cspc_jax.training.second_stage.words import fit_words

_LIBRARIES = ("jax", "flax", "optax", "jraph", "transformers", "tensorflow-datasets")
_SCHEME_EMPHASIS = 0.5
_VECTORS_AT_ONCE = 4096

_log = logging.getLogger(__name__)


def check_dataset(dataset: Dataset, settings: BlendSettings) -> None:
    """Before training, so that none is wasted."""
    list_files([user_path(path) for path in (settings.catchwords, settings.usage) if path])
    if settings.source and find_source(DataSettings(settings.source)).dataset:
        raise CspcError("blend.source takes patent files, not a built dataset.")
    if settings.words and settings.word_claims == "all" and dataset.format_version == 1:
        raise CspcError(
            f"blend.word_claims=all needs every claim, and the dataset {dataset.folder} holds only "
            "the selected ones. Give the patent files as data.source."
        )


def splits_to_score(settings: BlendSettings, data: Data, labels: LabelSpace) -> list[str]:
    """Those whose features `assemble` needs. The training patents' cost a third of an epoch."""
    groups_need_vectors = labels.group_tree and not settings.words
    names = list(data.held_out)
    if settings.similar_patents or settings.neighbours or groups_need_vectors:
        names.append("train")
    if labels.groups and not labels.group_tree:
        names.append("scheme")
    return names


def pinned_encoder(data: Data, settings: EncoderSettings) -> PinnedEncoder | None:
    """What the model will refer to, if it is not to hold its encoder."""
    is_wanted = settings.export == "updates"
    return PinnedEncoder.of(settings.name, data.preprocessor.encoder) if is_wanted else None


def assemble(
    fine_tuned: Transformer | None,
    network: Network,
    features: dict[str, NetworkFeatures],
    data: Data,
    labels: LabelSpace,
    settings: Settings,
    start: TrainedModel | None,
) -> TrainedModel:
    """It has no decision rules yet: they come of its evaluation."""
    wanted, corpus = settings.blend, Corpus.of(data, labels.scheme, settings)
    neighbours = Neighbours.empty()
    if wanted.similar_patents or wanted.neighbours:
        neighbours = _neighbours(data.train, features["train"], labels.scheme.name)
    preprocessor, pinned = data.preprocessor, pinned_encoder(data, settings.encoder)
    if fine_tuned and (updates := updates_of(fine_tuned)):
        fine_tuned = merged(preprocessor.encoder.transformer, updates)
        pinned = pinned and dataclasses.replace(pinned, updates=updates)
    model = TrainedModel(
        preprocessor=preprocessor.with_encoder(fine_tuned) if fine_tuned else preprocessor,
        pinned_encoder=pinned,
        network=network,
        network_settings=settings.model,
        scheme=labels.scheme,
        parents=labels.parents,
        blend=Blend(),
        rules={},
        neighbours=neighbours,
        groups=None,
        main_groups=_main_groups(labels, features.get("scheme")),
        languages=None
        if preprocessor.encoder.is_multilingual
        else common_languages(corpus.outlines),
        seen=Seen.of(corpus.outlines, start.seen if start else None),
        about={
            "config": settings.publishable(),
            "training_patents": len(corpus),
            "libraries": {name: importlib.metadata.version(name) for name in _LIBRARIES},
        },
    )
    if wanted.calibrate or wanted.words or wanted.neighbours or wanted.partial_inputs:
        model = dataclasses.replace(model, blend=_blend(wanted, corpus, labels, neighbours, start))
        blend = fit_blend(model, features.get("validation"), wanted)
        model = dataclasses.replace(model, blend=blend)
    if labels.group_tree:
        terms = model.blend.words.terms if model.blend.words else None
        rows = rows_to_fit_groups(len(data.held_out.get("validation", ())))
        validation = model.scored(features["validation"].take(rows)) if rows else None
        vectors = np.zeros((1, 0)) if terms else features["train"].vectors
        groups = fit_groups(labels, corpus, settings, terms, vectors, validation)
        model = dataclasses.replace(model, groups=groups)
    return model


def _blend(
    settings: BlendSettings,
    corpus: Corpus,
    labels: LabelSpace,
    neighbours: Neighbours,
    start: TrainedModel | None,
) -> Blend:
    scheme, origins = labels.scheme, corpus.train.origins
    truths = scheme.indicators(corpus.train.subclasses)
    voters = settings.neighbours
    return Blend(
        label_counts=[truths[origins == source].sum(0).tolist() for source in np.unique(origins)],
        words=_word_model(settings, corpus, labels, start) if settings.words else None,
        reads_all_claims=settings.word_claims == "all",
        word_floor=settings.word_floor,
        by_language=settings.by_language,
        words_suffice=settings.words_suffice,
        vote=NeighbourVote(neighbours, scheme, voters) if voters else None,
    )


def _word_model(
    settings: BlendSettings, corpus: Corpus, labels: LabelSpace, start: TrainedModel | None
) -> WordModel:
    _log.info("Fitting the word model.")
    scheme = [*labels.long_texts, *by_main_group(corpus.catchwords)]

    def documents() -> Iterator[str]:
        yield from (document_of(example, settings.word_claims == "all") for example in corpus)
        yield from (text for _, text in scheme)

    truths = [subclasses_of(codes) for codes in corpus.codes(labels.scheme.name)]
    truths += [(symbol,) for symbol, _ in scheme]
    emphasis = np.append(corpus.emphasis, np.full(len(scheme), _SCHEME_EMPHASIS, np.float32))
    earlier = None
    if start and start.blend.words:
        relabelling = labels.scheme.indicators([symbol] for symbol in start.scheme.subclasses)
        words = start.blend.words
        earlier = dataclasses.replace(words, weights=words.weights @ relabelling)
    return fit_words(documents, labels.scheme.indicators(truths), emphasis, settings, earlier)


def _main_groups(labels: LabelSpace, features: NetworkFeatures | None) -> MainGroups:
    texts_of = collections.defaultdict(list)
    for index, text in enumerate(labels.short_texts):
        texts_of[text.id].append(index)
    groups = [
        group for group in labels.groups if group.symbol in texts_of and not labels.group_tree
    ]
    vectors = np.zeros((0, 0))
    if features and groups:
        vectors = np.stack([features.vectors[texts_of[group.symbol]].mean(0) for group in groups])
    return MainGroups(
        vectors=unit_rows(vectors).astype(np.float16),
        symbols=[group.symbol for group in groups],
        titles=[group.title for group in groups],
        in_ipc_list=[group.symbol in labels.ipc_symbols for group in groups],
    )


def _neighbours(train: Split, features: NetworkFeatures, scheme: str) -> Neighbours:
    ids, titles, codes = [], [], []
    for example in train:
        ids.append(example.id)
        titles.append(example.texts[0])
        codes.append(list(map(sys.intern, example.codes(scheme))))
    vectors = np.empty(features.vectors.shape, np.float16)
    for rows in chunks(range(len(vectors)), _VECTORS_AT_ONCE):
        vectors[rows] = unit_rows(features.vectors[rows])
    return Neighbours(vectors=vectors, ids=ids, titles=titles, codes=codes)
