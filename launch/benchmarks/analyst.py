"""A simulated analyst, who works on a project in memory and knows every patent's true label."""

import dataclasses
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from cspc_jax import Patent, read_patents
from cspc_jax.files.entries import Entry, ReadOptions
from cspc_jax.files.reading import read_entries
from cspc_jax.landscape.active import USEFUL
from cspc_jax.landscape.choosing import next_keys
from cspc_jax.landscape.corpus import Labelled, labels_of
from cspc_jax.landscape.label_columns import LabelColumns
from cspc_jax.landscape.methods.base import Method
from cspc_jax.landscape.project import Project
from cspc_jax.landscape.project.history import Event
from cspc_jax.landscape.project.learner import Choices
from cspc_jax.patents.record import summary_of

HIDDEN, AMONG = 100, 4900


class Analyst:
    def __init__(self, rows: Labelled, method: Method, names_categories: bool = True):
        with tempfile.TemporaryDirectory() as nowhere:
            self.project = Project(Path(nowhere), {}, Choices())
        self.project.learner.method = method
        entries = [Entry("", patent) for patent in rows.patents]
        self.keys = self.project.catalogue.keys_of(entries)
        self.project.catalogue.add(entries, self.keys)
        self.truth = dict(zip(self.keys, labels_of(rows.truth, rows.categories), strict=True))
        for name in rows.categories if names_categories else ():
            self.project.history.declare(name)

    def read(self, keys: Iterable[str]) -> None:
        self.project.history.record(Event(key, self.truth[key], "") for key in keys)

    def read_next(self, count: int, strategy: str = USEFUL) -> list[str]:
        labels, patents = self.project.history.labels(), self.project.catalogue.patents
        waiting = {key: patent for key, patent in patents.items() if key not in labels}
        self.read(keys := next_keys(self.project, waiting, count, strategy))
        return keys


def labelled_set(file: str) -> Labelled:
    """An empty label means irrelevant."""
    entries = list(read_entries([file], ReadOptions()))
    return Labelled.of(entries, LabelColumns.find(entries), empty_means_none=True)


def background(folder: str) -> list[Patent]:
    patents = [patent for patent in read_patents(folder) if patent.abstract]
    return [patents[row] for row in np.random.default_rng(0).permutation(len(patents))[:AMONG]]


def hidden_among(rows: Labelled, others: Sequence[Patent], seed: int) -> Labelled:
    """Each as one text, since a title or a code that only some sources have would give it away."""
    rng = np.random.default_rng(seed)
    relevant = rows.take(rng.permutation(np.flatnonzero(rows.truth[:, 0]))[:HIDDEN]).patents
    texts = list(map(summary_of, [*relevant, *others]))
    patents = [Patent(f"{seed}-{row}", abstract=text) for row, text in enumerate(texts)]
    truth = np.arange(len(texts))[:, None] < len(relevant)
    mixed = dataclasses.replace(rows, patents=patents, truth=truth, families=[""] * len(texts))
    return mixed.take(rng.permutation(len(mixed)))
