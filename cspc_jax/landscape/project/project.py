"""All that a project knows, at one moment. A change makes a new one."""

import dataclasses
import functools
import heapq
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from cspc_jax.errors import CspcError
from cspc_jax.files.cells import cell_text
from cspc_jax.landscape.labels.categories import Category, Label, united_labels
from cspc_jax.landscape.labels.columns import USUAL_COLUMNS, LabelColumns
from cspc_jax.landscape.labels.labelled import Labelled
from cspc_jax.landscape.project.history import PAGE, REMOVED, Event, History
from cspc_jax.landscape.project.rows import FACTS, Column, ProjectRow, Table
from cspc_jax.patents.record import Patent

_MOST_UNLABELLED = 500  # That an estimator is shown.


class Arrival(NamedTuple):
    """A file that brought rows."""

    name: str
    day: str
    command: int | None  # Counts the commands that brought exports. None for a file of examples.
    sheet: str = ""  # The key of its `Memory`.
    known_rows: Sequence[str] = ()  # That it held too, as an export and not as a sheet of ours.

    def __str__(self) -> str:
        return f"{self.name} ({self.day})"


class LastRead(NamedTuple):
    """What a sheet held for one row: the project's cells after so many edits, but for `cells`."""

    label: Label | None
    stamp: str = ""
    edits: int = 0
    cells: Mapping[Column, Any] = {}


class Memory(NamedTuple):
    """Of one sheet: the base of its next merge."""

    columns: Sequence[Column] = ()
    rows: Mapping[str, LastRead] = {}
    modified: float = 0  # The file's time.


class Workbook(NamedTuple):
    """The user's own, into which `export` writes."""

    source: str  # The key of its `Memory`.
    data: bytes
    headers: Mapping[str, tuple[int, Sequence[Column | None]]]  # Each sheet's row, and its columns.
    places: Mapping[str, tuple[str, int]]  # Each row's sheet and number.


@dataclasses.dataclass(frozen=True)
class Project:
    table: Table = dataclasses.field(default_factory=Table)
    history: History = dataclasses.field(default_factory=History)
    label_columns: LabelColumns = dataclasses.field(
        default_factory=lambda: LabelColumns(USUAL_COLUMNS[:1])
    )
    field_columns: Mapping[str, str] = dataclasses.field(default_factory=dict)
    arrivals: Mapping[str, Arrival] = dataclasses.field(default_factory=dict)
    memories: Mapping[str, Memory] = dataclasses.field(default_factory=dict)
    workbook: Workbook | None = None
    audit: Mapping[str, Any] | None = None

    @property
    def patents(self) -> dict[str, Patent]:
        return self.table.patents

    @functools.cached_property
    def labels(self) -> dict[str, Label]:
        """By patent: those of all its rows."""
        labels: dict[str, Label] = {}
        for row, label in self.history.row_labels.items():
            if key := self.table.patent_key.get(row):
                labels[key] = united_labels(labels.get(key), label)
        return labels

    @functools.cached_property
    def confirmed(self) -> set[str]:
        """The patents whose label the analyst has upheld against the model, and not changed."""
        keys, events = self.table.patent_key, self.history.by_row
        others = {keys.get(row) for row in self.history.row_labels if not events[row][-1].confirms}
        return self.labels.keys() - others

    @property
    def unlabelled(self) -> dict[str, Patent]:
        return {key: patent for key, patent in self.patents.items() if key not in self.labels}

    @functools.cached_property
    def labelled(self) -> Labelled:
        rows = (
            (patent, self.labels[key], self.table.rows[key].fact("family"))
            for key, patent in self.patents.items()
            if key in self.labels
        )
        others = heapq.nsmallest(_MOST_UNLABELLED, self.unlabelled)
        return Labelled.from_labels(rows, [self.patents[key] for key in others])

    def label_history(self, row: str) -> list[Event]:
        """Of all rows of its patent. What several were given at once stands once."""
        events = (x for own in self.table.rows_with(row) for x in self.history.by_row.get(own, ()))
        steps = {(x.round, x.label, x.source): x for x in events if x.source != REMOVED}
        return sorted(steps.values(), key=lambda event: event.round)

    def newest(self) -> set[str]:
        """The patents of the last command that brought any, unless that was the first."""
        commands = {each.command for each in self.arrivals.values() if each.command is not None}
        last = {
            id
            for id, x in self.arrivals.items()
            if len(commands) > 1 and x.command == max(commands)
        }
        return {key for key in self.patents if self.table.rows[key].arrival in last}

    def with_history(self, history: History) -> "Project":
        """Every category gets a column in sheets."""
        columns, known = self.label_columns.housing(history.known)
        history = History(history.events, tuple(known))
        return dataclasses.replace(self, history=history, label_columns=columns)

    def reading(self, chosen: Mapping[str, str]) -> "Project":
        """With the date, the applicant or the family from other columns."""
        if others := chosen.keys() - {"date", *FACTS}:
            raise CspcError(f"The project has read each {min(others)} already. Give the file too.")
        columns = {field: self.table.column_named(name) for field, name in chosen.items()}

        def reread(row: ProjectRow) -> ProjectRow:
            parts = {field: cell_text(row.cells.get(column)) for field, column in columns.items()}
            return dataclasses.replace(row, parts={**row.parts, **parts})

        table = Table({key: reread(row) for key, row in self.table.rows.items()})
        names = {field: name for field, (name, _) in columns.items()}
        return dataclasses.replace(self, table=table, field_columns={**self.field_columns, **names})

    def labelling(self, labels: Mapping[str, Label | None], source: str) -> "Project":
        """`labels` are by patent, and go to all its rows."""
        rows = self.table.patent_key.items()
        events = (Event(row, labels[key], source) for row, key in rows if key in labels)
        return self.with_history(self.history.recording(events))

    def confirming(self, patent: str) -> "Project":
        """Each of its rows keeps its own label."""
        events = (
            Event(row, label, PAGE, confirms=True)
            for row, label in self.history.row_labels.items()
            if self.table.patent_key.get(row) == patent
        )
        return self.with_history(self.history.recording(events))

    def without_category(self, category: Category) -> "Project":
        """Its column of marks goes too, unless the user's rows have it."""
        held = set(self.table.column_names)
        gone = {category.column} - held if category.is_marked else set()
        columns = LabelColumns([name for name in self.label_columns.names if name not in gone])
        rest = dataclasses.replace(self, label_columns=columns)
        return rest.with_history(self.history.deleting(category))

    def arrival_named(self, name: str) -> str:
        """By its number, or by its file's name if no other has that."""
        named = [id for id, each in self.arrivals.items() if name in (id, each.name)]
        if len(named) != 1:
            listed = "; ".join(f"{id}: {each}" for id, each in self.arrivals.items())
            raise CspcError(f"{name} is not one file that brought rows. Those are: {listed}.")
        return named[0]

    def without(self, arrival: str) -> "Project":
        """As if that file had never come. A row that a later one holds too goes over to that."""
        heirs = {
            key: id
            for id, x in reversed([*self.arrivals.items()])
            for key in x.known_rows
            if id != arrival
        }
        kept = {
            k: heirs[k]
            for k, row in self.table.rows.items()
            if row.arrival == arrival and k in heirs
        }
        rows = {
            key: dataclasses.replace(row, arrival=kept[key])
            if key in kept
            else row.without_edits_of(arrival)
            for key, row in self.table.rows.items()
            if row.arrival != arrival or key in kept
        }
        memories = {
            sheet: memory._replace(rows={key: x for key, x in memory.rows.items() if key in rows})
            for sheet, memory in self.memories.items()
            if sheet != self.arrivals[arrival].sheet
        }
        rows = _without_columns_of(self.table.rows.keys() - rows.keys(), self.table, rows)
        columns = {name for row in rows.values() for name, _ in row.cells}
        is_whole = self.workbook and self.workbook.places.keys() <= rows.keys()
        return dataclasses.replace(
            self,
            table=Table(rows),
            history=self.history.without(arrival, rows, kept),
            field_columns={f: name for f, name in self.field_columns.items() if name in columns},
            arrivals={id: each for id, each in self.arrivals.items() if id != arrival},
            memories=memories,
            workbook=self.workbook if is_whole else None,
            audit=self.audit if self.audit and rows.keys() >= set(self.audit["keys"]) else None,
        )


def _without_columns_of(
    gone: Iterable[str], table: Table, rows: dict[str, ProjectRow]
) -> dict[str, ProjectRow]:
    """A master sheet gives every row the columns of all."""

    def filled(some: Iterable[ProjectRow]) -> set[Column]:
        return {column for row in some for column, cell in row.cells.items() if cell_text(cell)}

    theirs = filled(table.rows[key] for key in gone) - filled(rows.values())
    return {
        key: dataclasses.replace(row, cells={c: x for c, x in row.cells.items() if c not in theirs})
        for key, row in rows.items()
    }
