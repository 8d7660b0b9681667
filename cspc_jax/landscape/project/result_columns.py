"""The columns that we add to an analyst's sheet, and how to know them again."""

import itertools
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cspc_jax.files.cells import cell_text
from cspc_jax.files.entries import Cells
from cspc_jax.landscape.labels.categories import Category

PREDICTED, SCORE, REASON = "predicted", "score: ", "not sorted because"
FINAL, DECIDED_BY, REVIEW = "final label", "decided by", "review because"
ADDED, HISTORY, NEWS, STAMP = "added with", "label history", "news", "cspc row key"
_OURS = (PREDICTED, REASON, FINAL, DECIDED_BY, REVIEW, ADDED, HISTORY)
_NUMBERED = re.compile(r" \(\d+\)$")  # Where the analyst has a column of the same name.
_STAMP = re.compile(r"([0-9a-f]{20})\.(\d{1,9})\.(\d{1,9})")


class Stamp(NamedTuple):
    """Which row a line of our sheet is, and its counts of labels and edits when written."""

    key: str
    labels: int
    edits: int

    def __str__(self) -> str:
        return ".".join(map(str, self))

    @classmethod
    def of(cls, text: str) -> "Stamp | None":
        found = _STAMP.fullmatch(text)
        return cls(found[1], int(found[2]), int(found[3])) if found else None

    @classmethod
    def among(cls, cells: Cells) -> "Stamp | None":
        stamps = (cls.of(cell_text(cell)) for name, cell in cells if name.startswith(STAMP))
        return next(filter(None, stamps), None)


def our_columns(header: Sequence[str], categories: Sequence[Category]) -> dict[str, int]:
    """Their places. They begin with "predicted" and a score, or else with "final label"."""
    names = [_NUMBERED.sub("", name) for name in header]
    scores = {SCORE + name for each in categories for name in (each.name, *each.former)}
    pairs = dict(enumerate(itertools.pairwise(names)))
    is_master = STAMP in names or (ADDED, HISTORY) in pairs.values()
    answers = [
        at
        for at, (name, after) in pairs.items()
        if name == PREDICTED
        and (after in (*scores, REASON) or (after.startswith(SCORE) and is_master))
    ]
    finals = [at for at, pair in pairs.items() if pair == (FINAL, DECIDED_BY) and is_master]
    start = max(answers or finals, default=len(names))

    def is_ours(at: int, name: str) -> bool:
        is_score = name in scores or (name.startswith(SCORE) and DECIDED_BY in names[at:])
        return name in _OURS or is_score or pairs.get(at) == (NEWS, ADDED)

    return {x: at for at, x in enumerate(names) if x == STAMP or (at >= start and is_ours(at, x))}


def has_edited_result(ours: Mapping[str, str], label: str) -> bool:
    """Whether the final label was corrected, where the label itself should have been."""
    final = ours.get(FINAL, label)
    if ours.get(DECIDED_BY) == "model":
        return final not in (label, ours.get(PREDICTED))
    return final != label and any(x not in ours.get(HISTORY, final) for x in final.split("; "))
