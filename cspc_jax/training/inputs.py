"""What a config asks to train on: the dataset, the labels, and where their vectors start."""

import collections
import dataclasses
import functools
import importlib.resources
import logging
from collections.abc import Collection
from pathlib import Path

import numpy as np
from jaxtyping import Float
from ml_collections import ConfigDict
from tqdm import tqdm

from cspc_jax.data.builder import ExampleSpec, open_maker
from cspc_jax.data.dataset import Dataset, Split
from cspc_jax.data.examples import ExampleMaker
from cspc_jax.data.hub import EncoderSpec
from cspc_jax.data.preparing import BuildOptions, prepare_dataset
from cspc_jax.data.sizes import Sizes
from cspc_jax.errors import CspcError
from cspc_jax.inference.neighbours import unit_rows
from cspc_jax.labels.aggregation import Parents, label_tree
from cspc_jax.labels.downloads import downloaded_titles
from cspc_jax.labels.groups import MainGroup, main_groups, short_texts
from cspc_jax.labels.scheme import Scheme
from cspc_jax.labels.titles import TitleList, read_title_list
from cspc_jax.patents.entries import ReadOptions, parse_columns
from cspc_jax.patents.splits import find_sources
from cspc_jax.storage import cache_home

SAMPLE = Path(str(importlib.resources.files("cspc_jax"))) / "sample"
_TITLES_PER_DESCRIPTION = 8
_TEXTS_AT_ONCE = 512

_log = logging.getLogger(__name__)


def example_spec(config: ConfigDict) -> ExampleSpec:
    data, chosen = config.data, config.encoder
    encoder = EncoderSpec(
        chosen.name, data.max_tokens, chosen.pooling, chosen.prefix, chosen.precision
    )
    selector = encoder
    if data.selector:
        selector = EncoderSpec(data.selector, data.max_tokens, precision=chosen.precision)
    return ExampleSpec(encoder, selector, data.max_claims, data.selection, chosen.frozen)


def source_of(config: ConfigDict) -> str:
    return config.data.source or str(SAMPLE / "patents")


def read_options(config: ConfigDict) -> ReadOptions:
    return ReadOptions(parse_columns(filter(None, config.data.columns.split(","))))


def dataset_of(config: ConfigDict, titles: TitleList | None) -> Dataset:
    data = config.data
    home = Path(data.dir).expanduser() if data.dir else cache_home() / "datasets"
    dataset = prepare_dataset(
        source_of(config),
        read_options(config),
        example_spec(config),
        Scheme.from_title_list(titles).subclasses if titles else None,
        BuildOptions(home, data.workers, data.beam),
    )
    sizes = ", ".join(f"{name} {len(split)}" for name, split in dataset.splits.items())
    _log.info("%s\nDataset: %s (%s)", dataset.account, dataset.folder, sizes)
    return dataset


@dataclasses.dataclass(frozen=True)
class Inputs:
    config: ConfigDict
    dataset: Dataset
    maker: ExampleMaker
    scheme: Scheme
    groups: list[MainGroup]
    ipc_symbols: Collection[str]

    @classmethod
    def of(cls, config: ConfigDict) -> "Inputs":
        find_sources(source_of(config))  # A wrong path should not wait for the titles.
        titles, group_titles = title_lists(config)
        dataset = dataset_of(config, titles)
        train = dataset.splits["train"]
        scheme = (
            Scheme.from_title_list(titles)
            if titles
            else Scheme.from_symbols(symbol for symbols in train.subclasses for symbol in symbols)
        )
        listed = group_titles or titles  # WIPO's full list has groups too, though fewer.
        groups = main_groups(listed, scheme) if listed and config.train.scheme_texts else []
        inputs = cls(
            config,
            dataset,
            open_maker(example_spec(config)),
            scheme,
            groups,
            titles.titles if titles else (),
        )
        inputs._check()
        return inputs

    @property
    def train(self) -> Split:
        return self.dataset.splits["train"]

    @property
    def held_out(self) -> dict[str, Split]:
        splits = self.dataset.splits
        return {name: splits[name] for name in ("validation", "test") if name in splits}

    @functools.cached_property
    def train_labels(self) -> list[list[str]]:
        known = self.scheme.columns
        return [[s for s in symbols if s in known] for symbols in self.train.subclasses]

    @functools.cached_property
    def parents(self) -> Parents:
        return label_tree(self.scheme, self.config.model.tree, self.config.model.tree_height)

    @functools.cached_property
    def scheme_texts(self) -> Split:
        """Each example's id is its main group, or its subclass."""
        texts = short_texts(self.groups, self.scheme) if self.config.train.scheme_texts else []
        starts = range(0, len(texts), _TEXTS_AT_ONCE)
        progress = tqdm(starts, "Embedding the scheme", leave=False, delay=3, mininterval=1)
        examples = [e for i in progress for e in self.maker(texts[i : i + _TEXTS_AT_ONCE])]
        sizes = Sizes.of(examples, self.maker.max_claims)
        return Split(examples, sizes, [text.subclasses for text in texts])

    def node_vectors(self) -> Float[np.ndarray, "N D"]:
        """Each node's embedded description. One without takes the mean of its subclasses, and a
        subclass with texts from the scheme the mean of those.
        """
        nodes, labels = self.scheme.nodes, self.scheme.subclasses
        texts = [self._description(symbol) for symbol in nodes]
        vectors = self.maker.encoder.embed(texts)
        of_label = collections.defaultdict(list)
        for example in self.scheme_texts:
            of_label[example.ipc[0][:4]].append(np.asarray(example.vectors).sum(0))
        for place, symbol in enumerate(nodes):
            if symbol in of_label:
                vectors[place] = unit_rows(np.stack(of_label[symbol])).mean(0)
            elif not texts[place]:
                below = [column for column, label in enumerate(labels) if label.startswith(symbol)]
                vectors[place] = vectors[below].mean(0)
        return vectors

    def _description(self, symbol: str) -> str:
        title = self.scheme.titles.get(symbol, "").capitalize()
        if title or symbol not in self.scheme.columns:
            return title
        patents = [index for index, labels in enumerate(self.train_labels) if symbol in labels]
        patents.sort(key=lambda index: self.train_labels[index].index(symbol))
        texts = [self.train[index].texts for index in patents[:_TITLES_PER_DESCRIPTION]]
        return "; ".join(next(filter(None, each), "")[:200] for each in texts) or symbol

    def _check(self) -> None:
        truths = [symbols for split in self.dataset.splits.values() for symbols in split.subclasses]
        for complaint in self.scheme.complaints_about(truths):
            _log.warning("%s", complaint)
        if unlabelled := self.train_labels.count([]):
            _log.warning("%d training patents have no code in the scheme: unused.", unlabelled)
        if not any(self.train_labels):
            raise CspcError("No training patent has a code in the scheme. Check data.titles.")
        width, heads = self.maker.encoder.width, self.config.model.gat_heads
        if width % heads:
            raise CspcError(f"model.gat_heads must divide the encoder's width, {width}.")


def title_lists(config: ConfigDict) -> tuple[TitleList | None, TitleList | None]:
    """The list that gives the labels and, if the config learns from groups, the list of those."""
    data = config.data
    usual = [downloaded_titles("ipc"), downloaded_titles("cpc")]
    if not data.source:
        usual = [SAMPLE / "titles.txt", None]
    paths = data.titles or usual[0], config.train.scheme_texts and (data.group_titles or usual[1])
    titles, groups = (read_title_list(p) if p and p != "none" else None for p in paths)
    if titles and titles.is_cpc:
        raise CspcError("data.titles is a CPC list. Give it as data.group_titles, and WIPO's here.")
    if not titles:
        _log.warning(
            "No IPC titles (data.titles): the labels are the training patents' subclasses."
        )
    if config.train.scheme_texts and not groups:
        _log.warning(
            "No CPC titles (data.group_titles): rare and unseen subclasses will be weaker. "
            "`cspc download titles` fetches both lists."
        )
    return titles, groups
