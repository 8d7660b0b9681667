"""An analyst's rows, with the labels that some of them have."""

import dataclasses
import functools
import logging
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Bool, Int
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from cspc_jax.errors import CspcError
from cspc_jax.patents.entries import Entry
from cspc_jax.patents.fields import cell_text, column_key, list_literal
from cspc_jax.patents.record import UNNUMBERED, Patent

NONE = "none"
FEW_EXAMPLES = 10
Labels = frozenset[str] | None  # None: not labelled yet. Empty: irrelevant.

_USUAL_COLUMNS = ("labels", "label", "categories", "category")
_YES = {"1", "x", "y", "yes", "true", "✓", "✔"}
_NO = {"0", "n", "no", "false", "-"}

_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class LabelLayout:
    """One column of lists, or one column of marks per category."""

    columns: Sequence[str] = ()
    empty_means_none: bool = False

    def columns_in(self, entry: Entry) -> list[tuple[str, Any]]:
        cells = {column_key(name): (name, cell) for name, cell in reversed(entry.row)}
        wanted = [column_key(name) for name in self.columns]
        found = [cells[key] for key in wanted or _USUAL_COLUMNS if key in cells]
        return found if wanted else found[:1]

    def read(self, entries: Sequence[Entry]) -> list[Labels]:
        rows = [self.columns_in(entry) for entry in entries]
        texts = {cell_text(cell).strip().casefold() for row in rows for _, cell in row} - {""}
        if len(self.columns) > 1 or (texts & _YES and texts <= {*_YES, *_NO, NONE}):
            found = [_marked(row, entry.place) for row, entry in zip(rows, entries, strict=True)]
        else:
            found = _split_at_commas([_listed(row[0][1]) if row else [] for row in rows])
        spellings: dict[str, str] = {NONE: NONE}
        labels: list[Labels] = []
        for names, row, entry in zip(found, rows, entries, strict=True):
            chosen = frozenset(spellings.setdefault(name.casefold(), name) for name in names)
            if NONE in chosen and len(chosen) > 1:
                raise CspcError(f"{entry.place} is labelled both none and {min(chosen - {NONE})}.")
            labels.append(chosen - {NONE} if chosen or (row and self.empty_means_none) else None)
        return labels


def _listed(cell: Any) -> list[str]:
    if isinstance(cell, str) and cell.lstrip().startswith("["):
        cell = cell if (items := list_literal(cell.strip())) is None else items
    parts = re.split(r"[;|\r\n]", cell_text(cell))
    return [name for part in parts if (name := " ".join(part.split()).removeprefix("'"))]


def _split_at_commas(rows: list[list[str]]) -> list[list[str]]:
    """A comma may belong to a name. It separates where some part is a label elsewhere."""
    alone = {name.casefold() for row in rows for name in row}

    def parts(name: str) -> list[str]:
        pieces = [piece.strip() for piece in name.split(",") if piece.strip()]
        return pieces if alone.intersection(map(str.casefold, pieces)) else [name]

    return [[part for name in row for part in parts(name)] for row in rows]


def _marked(row: Sequence[tuple[str, Any]], place: str) -> list[str]:
    marks = {name: cell_text(cell).strip().casefold() for name, cell in row}
    for name, mark in marks.items():
        if mark and mark not in {*_YES, *_NO, NONE}:
            raise CspcError(
                f"{place}: column {name} holds {mark!r}. Mark with 1 or x, 0, or nothing."
            )
    return [name for name, mark in marks.items() if mark in _YES] or [NONE] * any(marks.values())


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


def row_key(patent: Patent) -> str:
    """The same for a row and its copy in a sheet that we wrote and a person saved again."""
    number = "" if patent.id.startswith(UNNUMBERED) else _letters(patent.id).lstrip("0")
    text = patent.title + patent.abstract or "".join(claim.text for claim in patent.claims)
    return f"{number} {_letters(text)[:1000]}"


class _Row(NamedTuple):
    patent: Patent
    labels: frozenset[str]
    file: str
    family: Any


@dataclasses.dataclass(frozen=True)
class Labelled:
    patents: list[Patent]
    truth: Bool[np.ndarray, "N C"]
    categories: list[str]
    families: list[str]

    @classmethod
    def of(cls, entries: Iterable[Entry], layout: LabelLayout) -> "Labelled":
        """A row that is labelled again in a later file takes its later labels."""
        readable = [entry for entry in entries if entry.patent]
        rows = [
            _Row(entry.patent, labels, entry.place.rpartition(", ")[0], entry.fields.get("family"))
            for entry, labels in zip(readable, layout.read(readable), strict=True)
            if entry.patent and labels is not None
        ]
        latest = {row_key(row.patent): row.file for row in rows}
        rows = [row for row in rows if row.file == latest[row_key(row.patent)]]
        _check(readable, layout, [row.labels for row in rows])
        categories = sorted({name for row in rows for name in row.labels})
        return cls(
            [row.patent for row in rows],
            np.array([[name in row.labels for name in categories] for row in rows]),
            categories,
            [cell_text(row.family) for row in rows],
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
            members = [_letters(member) for member in re.split(r"[;|,\n]", family)]
            numbers = [n for n in (_letters(patent.id), *members) if len(n) > 4 and n[-4:] != NONE]
            keys = [_letters(patent.abstract or patent.title), *numbers]
            keys += [f"family {family}"] * family.isdecimal()
            links += [(row, first.setdefault(key, row)) for key in keys if key] or [(row, row)]
        graph = coo_array((np.ones(len(links)), tuple(np.transpose(links))), (len(self),) * 2)
        return connected_components(graph, directed=False)[1]


def _check(entries: Sequence[Entry], layout: LabelLayout, labels: Sequence[frozenset[str]]) -> None:
    present = {column_key(name) for entry in entries for name, _ in layout.columns_in(entry)}
    missing = [name for name in layout.columns if column_key(name) not in present]
    if missing or not present:
        columns = ", ".join(dict.fromkeys(name for entry in entries for name, _ in entry.row))
        raise CspcError(
            f"There is no column {(missing or ['labels'])[0]!r}: "
            f"the columns are {columns or 'none'}. Name yours with --label-column, "
            "once for each if every category has its own."
        )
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
