"""Which of the project's rows each line of a sheet is, however it was sorted, cut or edited.

No two lines of one sheet are the same row. In doubt a line is a new row, which loses nothing.
"""

import collections
import dataclasses
import difflib
import re
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from cspc_jax.files.cells import cell_text
from cspc_jax.files.debris import bare_abstract, bare_title
from cspc_jax.landscape.labels.categories import Label
from cspc_jax.landscape.project.lines import Line
from cspc_jax.landscape.project.merge import is_same
from cspc_jax.landscape.project.project import Memory, Project
from cspc_jax.landscape.project.rows import Column, ProjectRow, alias_of
from cspc_jax.patents.identity import (
    is_office_number,
    is_row_index,
    letters,
    number_of,
    plain_text_of,
)

_MOST_PAIRS = 100_000  # Of twins that are compared with each other. More are taken in order.
_ALIKE_TITLES, _LONGEST_NOTICE = 0.8, 40
_LONG_NUMBER = re.compile(r"(?:\D{0,3}\d){5}")


class _Candidate(NamedTuple):
    """A row or a line."""

    key: str  # A line's is that of its stamp.
    row: ProjectRow
    label: Label | None
    number: str
    text: str
    title: str
    abstract: str

    @classmethod
    def of(cls, key: str, row: ProjectRow, label: Label | None) -> "_Candidate":
        """A stored row may still hold what the readers now take off a title or an abstract."""
        title = bare_title(row.outline.title, row.outline.abstract)
        abstract = bare_abstract(row.outline.abstract, title)
        patent = row.outline
        if (title, abstract) != (patent.title, patent.abstract):  # Spares parsing it again.
            patent = dataclasses.replace(patent, title=title, abstract=abstract)
        text = plain_text_of(patent)
        return cls(key, row, label, number_of(row.outline), text, letters(title), letters(abstract))


def match(
    project: Project, lines: Sequence[Line], memory: Memory, is_later_export: bool
) -> dict[int, str]:
    """The key of each line's row, for the lines that have one."""
    if not project.table.rows:
        return {}
    labels = project.history.row_labels
    rows = {k: _Candidate.of(k, row, labels.get(k)) for k, row in project.table.rows.items()}
    waiting = {
        at: _Candidate.of(line.stamp.key if line.stamp else "", line.row, line.label)
        for at, line in enumerate(lines)
    }
    matcher = _Matcher(rows, waiting, Memory() if is_later_export else memory, is_later_export)
    # The surest signs first.
    matcher.pair(lambda x: x.key and x.text and (x.key, x.text), check=None)
    if any(line.reread for line in lines):  # With other columns chosen, a row reads differently.
        columns = {c for line in lines for c in line.row.cells if c not in line.label_cells}
        matcher.pair(
            lambda x: tuple(cell_text(x.row.cells.get(column)) for column in columns),
            check=lambda row, line: (row.number, row.text) != (line.number, line.text),
        )
    matcher.pair(  # So that the rows of one text need not all be compared with each other.
        lambda x: x.text and not is_row_index(x.number) and (x.number, x.text),
        check=matcher.may_be_same,
    )
    matcher.pair(lambda x: x.text, check=matcher.may_be_same)
    matcher.pair(
        lambda x: x.text and alias_of(x.row.outline), check=matcher.may_be_same, or_alias=True
    )
    matcher.pair(lambda x: is_office_number(x.number) and x.number, check=None)
    matcher.pair(lambda x: x.key, check=matcher.may_be_same)
    matcher.pair(lambda x: x.abstract, check=matcher.has_changed_title)
    matcher.pair(lambda x: x.title, check=matcher.has_lost_or_changed_abstract)
    matcher.pair(lambda x: x.number, check=matcher.is_known_by_number)
    matcher.pair(lambda x: not x.text, check=matcher.shares_cells)
    matcher.pair(lambda x: bool(memory.rows and x.title), check=matcher.has_mended_title)
    return matcher.found


class _Matcher:
    def __init__(
        self,
        rows: dict[str, _Candidate],
        lines: dict[int, _Candidate],
        memory: Memory,
        is_strict: bool,
    ):
        """With `is_strict`, a title alone is not enough where any other cell differs."""
        self._is_strict = is_strict
        self._rows, self._lines, self.found = rows, lines, dict[int, str]()
        pairs = {(row.number, row.text) for row in rows.values()}
        numbers, texts = ({pair[side] for pair in pairs} - {""} for side in (0, 1))
        moved = (x for x in lines.values() if x.number in numbers and x.text in texts)
        self._is_renumbered = sum((x.number, x.text) not in pairs for x in moved) > 1
        # A file's name may be used again for another export.
        remembered = {rows[key].text for key in memory.rows if key in rows}
        is_that_sheet = 2 * sum(x.text in remembered for x in lines.values()) >= len(lines)
        self._known = memory.rows.keys() if is_that_sheet else set()

    def pair(
        self,
        sign: Callable[[_Candidate], Hashable],
        check: Callable[[_Candidate, _Candidate], bool] | None,
        or_alias: bool = False,
    ) -> None:
        """Among the lines and rows that are left and share a sign, the most alike go together."""
        lines, rows = collections.defaultdict(list), collections.defaultdict(list)
        for at, line in self._lines.items():
            if own := sign(line):
                lines[own].append(at)
        for key, row in self._rows.items() if lines else ():
            for own in {sign(row), *(row.row.aliases if or_alias else ())}:
                rows[own].append(key)
        for own, places in lines.items():
            keys = [key for key in rows[own] if key in self._rows]
            for at, key in self._best_pairs(places, keys, check or (lambda *_: True)):
                self.found[at] = key
                del self._lines[at], self._rows[key]

    def _best_pairs(
        self, places: list[int], keys: list[str], check: Callable[[_Candidate, _Candidate], bool]
    ) -> list[tuple[int, str]]:
        pairs = list(zip(places, keys, strict=False))
        if 1 < len(places) * len(keys) <= _MOST_PAIRS:
            worth = np.array(
                [
                    [
                        self._likeness(row, line) if check(row, line) else 0
                        for row in map(self._rows.__getitem__, keys)
                    ]
                    for line in map(self._lines.__getitem__, places)
                ]
            )
            # Of equals, the first goes with the first.
            distance = np.abs(np.subtract.outer(range(len(places)), range(len(keys))))
            best = linear_sum_assignment(worth - distance / _MOST_PAIRS**2, maximize=True)
            pairs = [(places[line], keys[row]) for line, row in zip(*best, strict=True)]
        return [(at, key) for at, key in pairs if check(self._rows[key], self._lines[at])]

    def _likeness(self, row: _Candidate, line: _Candidate) -> float:
        cells = sum(_has_held(row.row, column, cell) for column, cell in line.row.cells.items())
        has_number = row.number == line.number and not is_row_index(row.number)
        is_known = row.key in self._known
        return 1 + cells + (row.label == line.label) + is_known / 2 + 100 * has_number

    def may_be_same(self, row: _Candidate, line: _Candidate) -> bool:
        """Of two that share a text."""
        numbers = row.number, line.number
        if row.number == line.number and not (is_row_index(row.number) or self._is_renumbered):
            return True
        if all(map(is_office_number, numbers)) and not self._is_renumbered:
            return False
        if row.key in self._known or row.key == line.key:
            return True
        may_differ = self._is_renumbered or any(map(is_row_index, numbers))
        most = 0 if self._is_strict and not row.abstract else 1
        return may_differ and not _differ(row.row, line.row, most)

    def has_changed_title(self, row: _Candidate, line: _Candidate) -> bool:
        """A short abstract may be a notice that there is none."""
        is_alike = _have_like_titles(row, line)
        has_number = row.number == line.number and not is_row_index(row.number)
        is_known = row.key in self._known and len(row.abstract) > _LONGEST_NOTICE
        is_lost = not (row.title and line.title) and len(row.abstract) > _LONGEST_NOTICE
        return (is_alike or has_number or is_known or is_lost) and self.may_be_same(row, line)

    def has_mended_title(self, row: _Candidate, line: _Candidate) -> bool:
        if row.key not in self._known or row.abstract or line.abstract:
            return False
        is_alike = _have_like_titles(row, line)
        return is_alike and self.may_be_same(row, line) and not _differ(row.row, line.row)

    def has_lost_or_changed_abstract(self, row: _Candidate, line: _Candidate) -> bool:
        is_lost = not (row.abstract and line.abstract)
        return (is_lost or row.number == line.number != "") and self.may_be_same(row, line)

    def is_known_by_number(self, row: _Candidate, line: _Candidate) -> bool:
        if is_row_index(row.number) or self._is_renumbered:
            return False
        return not (row.text and line.text) or row.key in self._known

    def shares_cells(self, row: _Candidate, line: _Candidate) -> bool:
        """Of two without a text: at least a third of those that are filled."""
        filled = [(column, cell) for column, cell in line.row.cells.items() if cell_text(cell)]
        shared = sum(_has_held(row.row, column, cell) for column, cell in filled)
        return 3 * shared >= len(filled) and self.may_be_same(row, line)


def _have_like_titles(row: _Candidate, line: _Candidate) -> bool:
    return difflib.SequenceMatcher(None, row.title, line.title).ratio() > _ALIKE_TITLES


def _has_held(row: ProjectRow, column: Column, cell: Any) -> bool:
    return any(is_same(old, cell) for old in row.past(column))


def _differ(row: ProjectRow, line: ProjectRow, most: int = 1) -> bool:
    """In a date, a code or a long number, or in more than `most` cells beside id and text."""
    own = {cell_text(line.parts.get(part)) for part in ("id", "title", "abstract")}
    texts = [
        text
        for column, cell in line.cells.items()
        if (text := " ".join(cell_text(cell).split())) and text not in own
        if cell_text(row.cells.get(column)) and not _has_held(row, column, cell)
    ]
    return len(texts) > most or any(map(_LONG_NUMBER.search, texts))
