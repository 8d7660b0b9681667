"""One file's lines merged into a project: its rows matched, and then each cell and label."""

import collections
import dataclasses
import datetime
import enum
import functools
import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cspc_jax.files.cells import cell_text
from cspc_jax.files.columns.names import column_key
from cspc_jax.files.entries import Location
from cspc_jax.landscape.labels.categories import IS_UNSURE, Category, Label, text_of
from cspc_jax.landscape.labels.columns import LabelColumns
from cspc_jax.landscape.project.history import FORMAT_1, Event
from cspc_jax.landscape.project.lines import Line
from cspc_jax.landscape.project.matching import match
from cspc_jax.landscape.project.merge import is_same, merge, untouched_values
from cspc_jax.landscape.project.options import IntakeOptions
from cspc_jax.landscape.project.project import Arrival, LastRead, Memory, Project
from cspc_jax.landscape.project.result_columns import FINAL, Stamp, has_edited_result
from cspc_jax.landscape.project.rows import Column, ProjectRow, Table, alias_of, new_key
from cspc_jax.landscape.project.workbook import is_older_copy, workbook_after
from cspc_jax.patents.identity import number_of

_LABEL: Column = ("", 0)  # No real column has this count.
_MOST_NAMED = 10


class FileKind(enum.Enum):
    SHEET = enum.auto()  # The first export, or any that was worked in.
    LATER_EXPORT = enum.auto()  # Its empty cells erase nothing.
    EXAMPLES = enum.auto()


class SheetMerge:
    """One file's lines against the project."""

    def __init__(
        self,
        project: Project,
        lines: Sequence[Line],
        file: str,
        folder: Path,
        columns: LabelColumns,
        options: IntakeOptions,
        kind: FileKind,
        cleared: set[str],
    ):
        """Rows that are `cleared` count as unlabelled. Those that get a label leave the set."""
        self._project, self._lines, self._options, self._cleared = project, lines, options, cleared
        self._kind, self._is_later_export = kind, kind is FileKind.LATER_EXPORT
        self._file, self._name = file or "Python", Path(file).name or "Python"
        self._memory_key = _memory_key(folder, Path(file), lines)
        self._memory = project.memories.get(self._memory_key, Memory())
        self._modified = os.path.getmtime(file) if os.path.isfile(file) else 0
        if self._is_older_copy():
            self._memory = Memory()  # It is not the sheet that was read there.
        self._outside = _outside(lines, columns, project.history.known)
        self._rows, self._events = dict(project.table.rows), list[Event]()
        self._outdated, self._unclear = list[str](), set[str]()
        self.conflicts: list[str] = []
        found = match(project, lines, self._memory, self._is_later_export)
        number = max(map(int, project.arrivals), default=0) + 1
        self._arrival = str(number) if len(found) < len(lines) else ""
        self.keys = [found.get(at) or self._add(line) for at, line in enumerate(lines)]

    def merged(self, command: int | None, round: int) -> Project:
        project, pairs = self._project, list(zip(self.keys, self._lines, strict=True))
        taken = {key: self._merge(key, line) for key, line in pairs}
        # A patent may be spread over several rows.
        changed = collections.defaultdict[Location, set[str | None]](set)
        for key, line in pairs:
            changed[line.entry.location] |= {self._part_of(key, line, c) for c in taken[key]}
            changed[line.entry.location] |= self._reread(key, line)
        for key, line in pairs:
            self._edit(key, line, taken[key], changed[line.entry.location])
        if self._outdated:
            self.conflicts.append(
                f"{len(self._outdated)} cell(s) of {self._file} may be older than the project's, "
                f"which stay: {'; '.join(self._outdated[:_MOST_NAMED])}"
            )
        self.conflicts += [
            f"{self._file} has fewer columns named {name!r} than the project, so none is read."
            for name in sorted(self._unclear)
        ]
        workbook = project.workbook
        if self._kind is FileKind.SHEET or (self._is_later_export and not workbook):
            is_stale = bool(self._outdated)
            workbook = workbook_after(
                workbook, self._memory_key, dict(pairs), len(self._rows), is_stale
            )
        known = [key for key, line in pairs if key in project.table.rows and not line.stamp]
        arrival = Arrival(self._name, str(datetime.date.today()), command, self._memory_key, known)
        return dataclasses.replace(
            project,
            table=Table(self._rows),
            history=project.history.recording(self._events, round),
            arrivals={**project.arrivals, **({self._arrival: arrival} if self._arrival else {})},
            memories={**project.memories, self._memory_key: self._remembered()},
            workbook=workbook,
        )

    def _is_older_copy(self) -> bool:
        """Than the sheet that was last read at its path, by its time or by our stamps."""
        workbook, memory = self._project.workbook, self._memory
        stamps = (x.stamp for x in self._lines if x.stamp and x.stamp.key in memory.rows)
        return (
            self._modified < memory.modified
            or any(x < (Stamp.of(memory.rows[x.key].stamp) or x) for x in stamps)
            or bool(workbook and is_older_copy(workbook, self._memory_key, self._lines))
        )

    def _add(self, line: Line) -> str:
        key = new_key(line.row, self._rows)
        self._rows[key] = dataclasses.replace(line.row, arrival=self._arrival)
        return key

    def _merge(self, key: str, line: Line) -> dict[Column, Any]:
        """Record its new label, and return its other new cells."""
        row, label = self._rows[key], self._label(key)
        sheet = self._comparable_cells(key, line)
        if line.label is not None:
            sheet[_LABEL] = self._whole(line.label, label)
        taken, outdated = merge(
            lambda column: self._base(key, line, column), {**row.cells, _LABEL: label}, sheet
        )
        if _LABEL in taken:
            self._relabel(key, line, taken.pop(_LABEL), typed=True)
        elif outdated.pop(_LABEL, None) is not None:
            self._keep(key, line, f"still says {text_of(line.label)}")
        elif line.is_empty:
            self._read_empty(key, line)
        self._outdated += [f"{name} of {row.outline.id}" for name, _ in outdated]
        for column, cell in taken.items():
            self._note_overwriting(row, column, cell)
        if has_edited_result(line.ours, text_of(line.label)):
            self.conflicts.append(
                f"{line.entry.location}: {FINAL!r} is not read. Correct the label."
            )
        return taken

    def _comparable_cells(self, key: str, line: Line) -> dict[Column, Any]:
        """Those of its cells, beside the label's, that can be set against the project's."""
        row, passed = self._rows[key], set[str | None]()
        is_known = line.stamp or self._last_read(key, line)
        if not is_known and number_of(row.outline) == number_of(line.row.outline) != "":
            passed = {"id"}  # Another export may spell it differently.
        alias = alias_of(line.row.outline) if row.aliases and not row.edits else ""
        if alias in row.aliases and alias != alias_of(row.outline):
            passed = {*line.part_of.values()}  # Of a former text, format 2 kept only this hash.
        # With one of two "Notes" columns deleted, there is no telling which is left.
        lacking = (name for name, _ in row.cells.keys() - line.row.cells)
        unclear = {name for name in lacking if name and (name, 1) in line.row.cells}
        self._unclear |= unclear
        return {
            column: cell
            for column, cell in line.row.cells.items()
            if column not in line.label_cells and column[0] not in unclear
            if self._part_of(key, line, column) not in passed
            if cell_text(cell) or not self._is_later_export
        }

    def _part_of(self, key: str, line: Line, column: Column) -> str | None:
        """A filing date is kept beside the row's publication date, and does not replace it."""
        rival = line.rivals.get(column)
        is_taken = rival and cell_text(self._rows[key].cells.get(rival))
        return None if is_taken else line.part_of.get(column)

    def _reread(self, key: str, line: Line) -> set[str]:
        """The parts of chosen columns whose cell is the project's, and so no older than it."""
        parts = set[str]()
        for column, own in line.reread.items():
            cell = cell_text(line.row.cells[column])
            is_current = cell == cell_text(self._rows[key].cells.get(column))
            if is_current and (cell or not self._is_later_export):
                parts |= own
        return parts

    def _note_overwriting(self, row: ProjectRow, column: Column, cell: Any) -> None:
        """Of what another sheet had typed, or with a value that the cell has had before."""
        old, source = cell_text(row.cells.get(column)), row.source_of(column)
        if old and source and (source != self._name or cell in row.past(column)):
            change = (
                f"from {old:.80} ({source}) to {cell_text(cell) or 'nothing':.80} ({self._file})"
            )
            self.conflicts.append(f"{column[0]} of {row} changes {change}.")

    def _base(self, key: str, line: Line, column: Column) -> list[Any]:
        if column == _LABEL:
            label = self._label(key)
            olds = [] if label is None else self._old_labels(key, line)
            return [self._whole(old, label) for old in olds if old is not None]
        row, last, last_read = self._rows[key], self._last_read(key, line), []
        past = row.past(column)
        if last and column in self._memory.columns:
            last_read = [last.cells.get(column, past[min(last.edits, len(row.edits))])]
        written = line.stamp.edits if line.stamp and line.stamp.key == key else None
        return untouched_values(past, written, last_read, row.source_of(column) == self._name)

    def _old_labels(self, key: str, line: Line) -> list[Label | None]:
        history, last = self._project.history, self._last_read(key, line)
        events = history.by_row.get(key, [])
        written = line.stamp.labels if line.stamp and line.stamp.key == key else None
        if written is None:  # Format 1 knew no sheets, so there the last one counts.
            events = [event for event in events if event.source != FORMAT_1]
        past = [None, *(event.label for event in events)]
        is_from_sheet = bool(events) and events[-1].source == self._name
        last_read = [history.resolved(last.label)] if last else []
        return untouched_values(past, written, last_read, is_from_sheet)

    def _last_read(self, key: str, line: Line) -> LastRead | None:
        """None also where the sheet has been written anew since."""
        last = self._memory.rows.get(key)
        return last if last and last.stamp == str(line.stamp or "") else None

    def _label(self, key: str) -> Label | None:
        return None if key in self._cleared else self._project.history.row_labels.get(key)

    def _whole(self, label: Label, standing: Label | None) -> Label:
        """The categories for which the sheet has no column stay as they are."""
        kept = (standing or frozenset()) & self._outside
        return label if label == IS_UNSURE else label - self._outside | kept

    def _read_empty(self, key: str, line: Line) -> None:
        label = self._label(key)
        is_known = line.stamp or self._last_read(key, line)
        was_erased = label and is_known and self._old_labels(key, line)[:1] == [label]
        if self._options.empty_means_none and (label is None or was_erased):
            self._relabel(key, line, self._whole(frozenset(), label), typed=False)
        elif was_erased:
            self._keep(key, line, "is empty now")

    def _relabel(self, key: str, line: Line, label: Label, typed: bool) -> None:
        if self._label(key) is not None and self._project.history.by_row[key][-1].typed:
            change = f"from {self._origin(key)} to {text_of(label)} ({self._file})"
            self.conflicts.append(f"{line.row} changes {change}.")
        self._events.append(Event(key, label, self._name, typed, arrival=self._arrival))
        self._cleared.discard(key)

    def _keep(self, key: str, line: Line, difference: str) -> None:
        stays = f"{line.row} stays {self._origin(key)}"
        self.conflicts.append(f"{stays}, although {self._file} {difference}.")

    def _origin(self, key: str) -> str:
        event = self._project.history.by_row[key][-1]
        return f"{text_of(event.label)} ({event.source})"

    def _edit(
        self, key: str, line: Line, cells: dict[Column, Any], changed: set[str | None]
    ) -> None:
        """A patent stays whole where its row has lost all its text."""
        row, theirs = self._rows[key], line.row.parts
        names = [name for name in {*theirs, *row.parts} if name in changed or not row.patent]
        keeps_text = row.patent and not line.row.patent
        new = {} if keeps_text else {name: theirs.get(name, "") for name in names}
        parts = {name: part for name, part in new.items() if part != row.parts.get(name, "")}
        row = row.edited(cells, parts, self._name, self._arrival)
        own, wording = {c: "" for c in line.row.cells if c not in row.cells}, row.wording
        if line.label_cells and line.row.wording == self._new_labels.get(key, self._label(key)):
            own, wording = {**own, **line.label_cells}, line.row.wording
        if wording != row.wording or any(row.cells.get(c) != cell for c, cell in own.items()):
            row = dataclasses.replace(row, cells={**row.cells, **own}, wording=wording)
        self._rows[key] = row

    @functools.cached_property
    def _new_labels(self) -> dict[str, Label | None]:
        return {event.key: event.label for event in self._events}

    def _remembered(self) -> Memory:
        rows = {}
        for key, line in zip(self.keys, self._lines, strict=True):
            row, own = self._rows[key], line.row.cells.items()
            cells = {column: x for column, x in own if not is_same(row.cells.get(column), x)}
            rows[key] = LastRead(line.label, str(line.stamp or ""), len(row.edits), cells)
        columns = tuple(dict.fromkeys(column for line in self._lines for column in line.row.cells))
        return Memory(columns, {**self._memory.rows, **rows}, self._modified)


def _outside(lines: Sequence[Line], columns: LabelColumns, categories: Sequence[Category]) -> Label:
    """A sheet speaks of its own columns, and of those whose categories it names."""
    named = frozenset[str]().union(*(line.label or () for line in lines))
    present = {name for line in lines for name in columns.cells(line.entry)}
    spoken = {column_key(x) for x in (*present, *(c.column for c in categories if c.name in named))}
    outside = [each.name for each in categories if column_key(each.column) not in spoken]
    is_one_list = len({each.column for each in categories}) == 1 and not categories[0].is_marked
    return frozenset(() if is_one_list else outside)


def _memory_key(folder: Path, file: Path, lines: Sequence[Line]) -> str:
    """A DataFrame, or standard input, is known by its patents."""
    if not os.path.isfile(file):
        names = sorted({alias_of(line.row.outline) for line in lines})
        return hashlib.sha256(" ".join(names).encode()).hexdigest()
    return ascii(os.path.relpath(file.resolve(), folder.resolve()))[1:-1]
