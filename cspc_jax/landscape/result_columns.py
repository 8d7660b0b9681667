"""The columns that we add to an analyst's sheet, and how to know them again."""

import dataclasses
import itertools
import re
from collections.abc import Sequence

from cspc_jax.files.cells import cell_text
from cspc_jax.files.columns import column_key
from cspc_jax.files.entries import Entry
from cspc_jax.landscape.categories import Category

PREDICTED, SCORE, REASON = "predicted", "score: ", "not sorted because"
FINAL, DECIDED_BY = "final label", "decided by"
ADDED, HISTORY, NEWS = "added with", "label history", "news"
THEN = " → "  # Between the labels of a history.
_OURS = (PREDICTED, REASON, FINAL, DECIDED_BY, ADDED, HISTORY, NEWS)
_NUMBERED = re.compile(r" \(\d+\)$")  # Where the analyst has a column of the same name.


def without_results(
    entry: Entry, categories: Sequence[Category], also: Sequence[str] = ()
) -> Entry:
    """For a new sheet. Ours begin with "predicted" and a score, or with "final label"."""
    if not entry.rows:
        return entry
    names = [_NUMBERED.sub("", name) for name, _ in entry.rows[0].cells]
    scores = {SCORE + name for each in categories for name in (each.name, *each.former)}
    pairs = enumerate(itertools.pairwise(names))
    starts = [
        at
        for at, (name, after) in pairs
        if (name == PREDICTED and (after in scores or after == REASON))
        or (name, after) == (FINAL, DECIDED_BY)
    ]
    start, dropped = min(starts, default=len(names)), set(map(column_key, also))
    ours = {
        at
        for at, name in enumerate(names)
        if (at >= start and (name in _OURS or name in scores)) or column_key(name) in dropped
    }
    rows = tuple(
        row._replace(
            cells=tuple(x for at, x in enumerate(row.cells) if at not in ours), workbook=b""
        )
        for row in entry.rows
    )
    return dataclasses.replace(entry, rows=rows)


def is_as_exported(entry: Entry, label: str) -> bool:
    """Whether a master sheet's row still has the label with which its history ends."""
    return _own_cell(entry, HISTORY).rpartition(THEN)[2].startswith(f"{label} (")


def has_edited_result(entry: Entry, label: str) -> bool:
    final, is_models = _own_cell(entry, FINAL), _own_cell(entry, DECIDED_BY) == "model"
    if is_models or not _own_cell(entry, HISTORY):
        return is_models and final not in (label, _own_cell(entry, PREDICTED))
    return final != label and not is_as_exported(entry, final)


def _own_cell(entry: Entry, name: str) -> str:
    cells = (cell for own, cell in reversed(entry.cells) if own.partition(" (")[0] == name)
    return cell_text(next(cells, "")).removeprefix("'")
