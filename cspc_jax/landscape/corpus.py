"""An analyst's rows, with the labels that some of them have."""

import dataclasses
import functools
import logging
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Int
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from cspc_jax.errors import CspcError
from cspc_jax.files.cells import cell_text
from cspc_jax.files.entries import Entry
from cspc_jax.landscape.label_columns import LabelColumns
from cspc_jax.patents.record import UNNUMBERED, Patent

FEW_EXAMPLES = 10
# Excel turns a long number into 2.0211E+11, so neither form can tell patents apart.
_NO_NUMBER = re.compile(rf"{UNNUMBERED}.*|\d{{12,}}|\d([.,]\d+)?E\+\d+", re.IGNORECASE)

_log = logging.getLogger(__name__)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


def _number(patent: Patent) -> str:
    return "" if _NO_NUMBER.fullmatch(patent.id) else _letters(patent.id).lstrip("0")


def row_key(patent: Patent) -> tuple[str, str]:
    """The same for a row and its copy in a sheet that we wrote and a person saved again."""
    text = patent.title + patent.abstract or "".join(claim.text for claim in patent.claims)
    return _number(patent), _letters(text or patent.description)[:1000]


class _Row(NamedTuple):
    patent: Patent
    labels: frozenset[str]
    typed: bool  # False where an empty cell is read as none.
    file: str
    family: str


@dataclasses.dataclass(frozen=True)
class Labelled:
    patents: list[Patent]
    truth: Bool[np.ndarray, "N C"]
    categories: list[str]
    families: list[str]

    @classmethod
    def of(
        cls, entries: Sequence[Entry], columns: LabelColumns, empty_means_none: bool = False
    ) -> "Labelled":
        rows = [
            _Row(
                e.patent,
                labels or frozenset(),
                labels is not None,
                _file(e),
                cell_text(e.fields.get("family")),
            )
            for e, labels in zip(entries, columns.read(entries), strict=True)
            if e.patent and (labels is not None or (empty_means_none and columns.cells(e)))
        ]
        for file in sorted(set(map(_file, entries)) - {row.file for row in rows}):
            _log.warning("Warning: %s has no labels under %s.", file, ", ".join(columns.names))
        rows = _reconciled(rows)
        _check([row.labels for row in rows])
        categories = sorted({name for row in rows for name in row.labels})
        return cls(
            [row.patent for row in rows],
            np.array([[name in row.labels for name in categories] for row in rows]),
            categories,
            [row.family for row in rows],
        )

    def __len__(self) -> int:
        return len(self.patents)

    def take(self, rows: Int[np.ndarray, " n"]) -> "Labelled":
        patents, families = [self.patents[i] for i in rows], [self.families[i] for i in rows]
        return Labelled(patents, self.truth[rows], self.categories, families)

    @functools.cached_property
    def groups(self) -> Int[np.ndarray, " N"]:
        """Equal for duplicates and family members, which must stay on one side of any split."""
        first: dict[str, int] = {}
        links = []
        for row, (patent, family) in enumerate(zip(self.patents, self.families, strict=True)):
            members = [_letters(m) for m in re.split(r"[;|,\n]", family) if re.search("[1-9]", m)]
            numbers = [number for number in (_number(patent), *members) if len(number) > 4]
            keys = [_letters(patent.abstract or patent.title), *numbers]
            keys += [f"family {member}" for member in members]
            links += [(row, first.setdefault(key, row)) for key in keys if key] or [(row, row)]
        graph = coo_array((np.ones(len(links)), tuple(np.transpose(links))), (len(self),) * 2)
        return connected_components(graph, directed=False)[1]


def _file(entry: Entry) -> str:
    return entry.place.rpartition(", ")[0] or entry.place


def _reconciled(rows: Sequence[_Row]) -> list[_Row]:
    """A row takes the labels of the last file in which some were typed for it.

    A numbered patent that stands there several times, as once per category, has them all.
    """
    keyed = [(row_key(row.patent), row) for row in rows]
    latest = {key: row.file for key, row in sorted(keyed, key=lambda pair: pair[1].typed)}
    kept = [(key, row) for key, row in keyed if row.file == latest[key]]
    united: dict[tuple[str, str], frozenset[str]] = {}
    for key, row in kept:
        united[key] = united.get(key, frozenset()) | row.labels
    return [row._replace(labels=united[key]) if key[0] else row for key, row in kept]


def _check(labels: Sequence[frozenset[str]]) -> None:
    if len(set(labels)) < 2:
        raise CspcError(
            f"{len(labels)} rows are labelled, and they don't differ. Label rows of another "
            "category, or irrelevant ones as none; or give --empty-means-none."
        )
    for name in sorted(frozenset().union(*labels)):
        if (count := sum(name in each for each in labels)) < FEW_EXAMPLES:
            _log.warning(
                "Warning: %r has only %d example(s); results for it are weak.", name, count
            )
