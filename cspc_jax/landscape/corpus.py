"""An analyst's rows, with the labels that some of them have."""

import dataclasses
import functools
import itertools
import logging
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Int

from cspc_jax.errors import CspcError
from cspc_jax.files.entries import Entry
from cspc_jax.landscape.categories import IS_UNSURE, Category, Label, text_of, united_labels
from cspc_jax.landscape.identity import family_of, file_of, row_key
from cspc_jax.landscape.label_columns import LabelColumns
from cspc_jax.patents.record import Patent
from cspc_jax.patents.twins import groups_of, twin_keys

FEW_EXAMPLES = 10

_log = logging.getLogger(__name__)


class _Row(NamedTuple):
    patent: Patent
    label: Label
    typed: bool  # False where an empty cell is read as none.
    file: str
    family: str


@dataclasses.dataclass(frozen=True)
class Labelled:
    patents: list[Patent]
    truth: Bool[np.ndarray, "N C"]
    categories: list[str]
    families: list[str]
    unlabelled: Sequence[Patent] = ()  # A sample of the other rows, which a method may learn from.

    @classmethod
    def of(
        cls,
        entries: Sequence[Entry],
        columns: LabelColumns,
        empty_means_none: bool = False,
        known: Sequence[Category] = (),
    ) -> "Labelled":
        """Files on their own, row for row. A project also knows what they said before."""
        labels, empty, _ = columns.read(entries, known)
        rows = [
            _Row(e.patent, label or frozenset(), label is not None, file_of(e), family_of(e))
            for e, label, is_empty in zip(entries, labels, empty, strict=True)
            if e.patent and (label is not None or (empty_means_none and is_empty))
        ]
        for file in sorted(set(map(file_of, entries)) - {row.file for row in rows}):
            _log.warning("Warning: %s has no labels under %s.", file, ", ".join(columns.names))
        rows = _reconciled(rows)
        labelled = cls.from_labels((row.patent, row.label, row.family) for row in rows)
        labelled.check()
        return labelled

    @classmethod
    def from_labels(
        cls, rows: Iterable[tuple[Patent, Label, str]], unlabelled: Sequence[Patent] = ()
    ) -> "Labelled":
        """Each row is a patent, its label and its family."""
        sure = [row for row in rows if row[1] != IS_UNSURE]
        categories = sorted({name for _, label, _ in sure for name in label})
        truth = np.array([[name in label for name in categories] for _, label, _ in sure], bool)
        truth = truth.reshape(len(sure), len(categories))
        return cls(
            [row[0] for row in sure], truth, categories, [row[2] for row in sure], unlabelled
        )

    def __len__(self) -> int:
        return len(self.patents)

    @property
    def can_be_learned(self) -> bool:
        return bool((self.truth != self.truth[:1]).any())

    def check(self) -> None:
        if not self.can_be_learned:
            raise CspcError(
                f"{len(self)} rows are labelled, and they don't differ. Label rows of another "
                "category, or irrelevant ones as none; or give --empty-means-none."
            )
        for name, count in zip(self.categories, self.truth.sum(0), strict=True):
            if count < FEW_EXAMPLES:
                _log.warning(
                    "Warning: %r has only %d example(s); results for it are weak.", name, count
                )

    def take(self, rows: Int[np.ndarray, " n"]) -> "Labelled":
        patents, families = [self.patents[i] for i in rows], [self.families[i] for i in rows]
        return Labelled(patents, self.truth[rows], self.categories, families, self.unlabelled)

    @functools.cached_property
    def groups(self) -> Int[np.ndarray, " N"]:
        """Equal for duplicates and family members, which must stay on one side of any split."""
        return np.array(groups_of(list(map(twin_keys, self.patents, self.families))))


def labels_of(assigned: Bool[np.ndarray, "N C"], categories: Sequence[str]) -> list[Label]:
    return [frozenset(itertools.compress(categories, row)) for row in assigned.tolist()]


def _reconciled(rows: Sequence[_Row]) -> list[_Row]:
    """A row takes the labels of the last file in which some were typed for it.

    A numbered patent that stands there several times, as once per category, has them all.
    """
    keyed = [(row_key(row.patent), row) for row in rows]
    latest = {key: row.file for key, row in sorted(keyed, key=lambda pair: pair[1].typed)}
    kept = [(key, row) for key, row in keyed if row.file == latest[key]]
    united: dict[tuple[str, str], Label] = {}
    for key, row in kept:
        united[key] = united_labels(united.get(key), row.label)
    for key, row in keyed:
        if row.typed and row.file != latest[key] and row.label != united[key]:
            _log.warning(
                "Conflict: %s is %s in %s, and %s in %s, which counts.",
                *(row.patent.id, text_of(row.label), row.file, text_of(united[key]), latest[key]),
            )
    return [row._replace(label=united[key]) if key[0] else row for key, row in kept]
