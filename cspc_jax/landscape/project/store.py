"""A project in SQLite, as JSON values by kind and key. A change is saved whole or not at all."""

import base64
import collections
import contextlib
import dataclasses
import datetime
import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from cspc_jax.errors import CspcError
from cspc_jax.landscape.labels.categories import Category, Label
from cspc_jax.landscape.labels.columns import LabelColumns
from cspc_jax.landscape.project.history import Event, History
from cspc_jax.landscape.project.project import Arrival, LastRead, Memory, Project, Workbook
from cspc_jax.landscape.project.rows import Column, Edit, ProjectRow, Table
from cspc_jax.storage.atomic import replacing_file

Records = Mapping[str, Mapping[str, Any]]

_CREATE = "CREATE TABLE IF NOT EXISTS records (kind TEXT, key TEXT, value TEXT, UNIQUE (kind, key))"
_GET = "SELECT * FROM records NOT INDEXED WHERE kind GLOB ? ORDER BY rowid"
_PUT = "INSERT INTO records VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET value = excluded.value"


def read_records(path: Path, kinds: str = "*") -> Records:
    """In the order in which their keys first came. `kinds` is a glob."""
    records = collections.defaultdict[str, dict[str, Any]](dict)
    if path.exists():
        with _transaction(path) as database:
            for kind, key, value in database.execute(_GET, [kinds]):
                records[kind][key] = json.loads(value)
    return records


def write_changes(path: Path, old: Project | None, new: Project) -> None:
    """Without `old`, whatever the file holds is replaced."""
    has_same_rows = old is not None and old.table is new.table  # As after a label on the page.
    before, now = _objects(old, has_same_rows) if old else {}, _objects(new, has_same_rows)
    changed = (
        (*name, json.dumps(_ENCODERS.get(name[0], lambda x: x)(value), default=_as_json))
        for name, value in now.items()
        if name not in before or before[name] is not value
    )
    with contextlib.ExitStack() as stack:
        target = path if path.exists() else stack.enter_context(replacing_file(path))
        database = stack.enter_context(_transaction(target))
        database.execute("PRAGMA secure_delete = ON")  # What is taken out must not stay readable.
        database.execute(_CREATE)
        if not old:
            database.execute("DELETE FROM records")
        database.executemany("DELETE FROM records WHERE kind = ? AND key = ?", before.keys() - now)
        database.executemany(_PUT, changed)


def project_of(records: Records) -> Project:
    own = records["project"]
    workbook = records["workbook"].get("")
    return Project(
        table=Table({key: _row(**stored) for key, stored in records["rows"].items()}),
        history=history_of(records),
        label_columns=LabelColumns(own["label_columns"]),
        field_columns=own["field_columns"],
        arrivals={id: Arrival(*stored) for id, stored in records["arrivals"].items()},
        memories={key: _memory(*stored) for key, stored in records["sheets"].items()},
        workbook=workbook and _workbook(*workbook),
        audit=own["audit"],
    )


def history_of(records: Records) -> History:
    stored = records["project"].get("categories", [])
    known = tuple(Category(**each | {"former": tuple(each["former"])}) for each in stored)
    events = (Event(**x | {"label": label_of(x["label"])}) for x in records["events"].values())
    return History(tuple(events), known).with_todays_names()


def label_of(names: Iterable[str] | None) -> Label | None:
    return None if names is None else frozenset(names)


def _objects(project: Project, without_rows: bool) -> dict[tuple[str, str], Any]:
    kinds: dict[str, Mapping[str, Any]] = {
        "rows": {} if without_rows else project.table.rows,
        "events": {str(at): event for at, event in enumerate(project.history.events)},
        "arrivals": project.arrivals,
        "sheets": project.memories,
        "workbook": {"": project.workbook},
        "project": {
            "categories": project.history.known,
            "label_columns": project.label_columns.names,
            "field_columns": project.field_columns,
            "audit": project.audit,
        },
    }
    return {(kind, key): value for kind, values in kinds.items() for key, value in values.items()}


def _as_json(value: Any) -> Any:
    if isinstance(value, datetime.date):
        return {"date": value.isoformat()}
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return sorted(value) if isinstance(value, frozenset) else dataclasses.asdict(value)


def _listed(cells: Mapping[Column, Any]) -> list[list[Any]]:
    return [[*column, cell] for column, cell in cells.items()]


def _cells(listed: Iterable[Sequence[Any]]) -> dict[Column, Any]:
    return {
        (name, count): datetime.datetime.fromisoformat(x["date"]) if isinstance(x, dict) else x
        for name, count, x in listed
    }


def _stored_row(row: ProjectRow) -> dict[str, Any]:
    stored = {field.name: getattr(row, field.name) for field in dataclasses.fields(row)}
    edits = [[_listed(cells), *rest] for cells, *rest in row.edits]
    return stored | {"cells": _listed(row.cells), "edits": edits}


def _row(cells: Any, wording: Any, edits: Any, aliases: Any, **plain: Any) -> ProjectRow:
    edits = tuple(Edit(_cells(before), *rest) for before, *rest in edits)
    wording, aliases = label_of(wording), tuple(aliases)
    return ProjectRow(_cells(cells), wording=wording, edits=edits, aliases=aliases, **plain)


def _stored_memory(memory: Memory) -> list[Any]:
    rows = {key: [*x[:-1], _listed(x.cells)] for key, x in memory.rows.items()}
    return [memory.columns, rows, memory.modified]


def _memory(columns: Any, rows: Any, modified: float = 0) -> Memory:
    read = {
        key: LastRead(label_of(label), stamp, edits, _cells(cells))
        for key, (label, stamp, edits, cells) in rows.items()
    }
    return Memory(list(map(tuple, columns)), read, modified)


def _workbook(source: str, data: str, headers: Any, places: Any) -> Workbook:
    headers = {sheet: (row, [x and tuple(x) for x in own]) for sheet, (row, own) in headers.items()}
    return Workbook(source, base64.b64decode(data), headers, places)


_ENCODERS: Mapping[str, Callable[[Any], Any]] = {
    "rows": _stored_row,
    "events": Event._asdict,
    "sheets": _stored_memory,
}


@contextlib.contextmanager
def _transaction(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with contextlib.closing(sqlite3.connect(path, timeout=120)) as database, database:
            yield database
    except sqlite3.Error as error:
        raise CspcError(
            f"The project in {path.parent} can't be read or saved ({error}). Check the disk's "
            "space and the folder's permissions, or restore it from a copy."
        ) from error
