"""A project's records, held in memory and saved to SQLite all at once or not at all."""

import collections
import contextlib
import json
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cspc_jax.errors import CspcError
from cspc_jax.storage import replacing_file

_CREATE = "CREATE TABLE records (kind TEXT, key TEXT, value TEXT, UNIQUE (kind, key))"
_PUT = "INSERT INTO records VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET value = excluded.value"


class Store:
    """JSON values by kind and key, in the order in which the keys first came."""

    def __init__(self, path: Path):
        self.path = path
        self._records: dict[str, dict[str, Any]] = collections.defaultdict(dict)
        self._unsaved: dict[tuple[str, str], None] = {}
        if path.exists():
            with _transaction(path) as database:
                for kind, key, value in database.execute("SELECT * FROM records ORDER BY rowid"):
                    self._records[kind][key] = json.loads(value)

    def __getitem__(self, kind: str) -> dict[str, Any]:
        return self._records[kind]

    def put(self, kind: str, key: str, value: Any) -> None:
        self._records[kind][key] = value
        self._unsaved[kind, key] = None

    @staticmethod
    def put_now(path: Path, kind: str, key: str, value: Any) -> None:
        """One record, for a command that does not hold the project."""
        if path.exists():
            with _transaction(path) as database:
                database.execute(_PUT, (kind, key, json.dumps(value)))

    def commit(self) -> None:
        if self.path.exists():
            self._write(self.path, create=False)
        else:
            with replacing_file(self.path) as scratch:
                self._write(scratch, create=True)
        self._unsaved.clear()

    def _write(self, path: Path, create: bool) -> None:
        rows = ((kind, key, json.dumps(self[kind][key])) for kind, key in self._unsaved)
        with _transaction(path) as database:
            if create:
                database.execute(_CREATE)
            database.executemany(_PUT, rows)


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
