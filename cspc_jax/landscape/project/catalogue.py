"""The project's patents, each once, with the analyst's own cells."""

import collections
import datetime
import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cspc_jax.files.cells import cell_text, inert
from cspc_jax.files.entries import Entry, Row
from cspc_jax.files.sheets import by_column, flat_cells
from cspc_jax.landscape.identity import file_of, publication_of, row_key
from cspc_jax.landscape.project.store import Store
from cspc_jax.patents.record import Patent
from cspc_jax.patents.twins import letters, number_of

_IDENTIFYING = ("id", "title", "abstract")


class Catalogue:
    """A patent's key is a hash of its number and text as they first came."""

    def __init__(self, store: Store):
        self._store = store
        self.patents = {key: Patent(**r["patent"]) for key, r in store["patents"].items()}
        self.field_columns: dict[str, str] = store["project"].get("field_columns", {})

    def entry(self, key: str) -> Entry:
        record, patent = self._store["patents"][key], self.patents[key]
        row = Row(tuple(map(tuple, record["cells"])))
        return Entry(patent.id, patent, id=patent.id, rows=(row,), fields=record["fields"])

    def family(self, key: str) -> str:
        return self._store["patents"][key]["fields"].get("family", "")

    def arrival(self, key: str) -> str:
        """The file and the day with which it came."""
        return self._store["arrivals"].get(self._store["patents"][key]["arrival"], "")

    def newest(self) -> set[str]:
        """The patents of the last command that brought any, unless that was the first."""
        last = str(len(self._store["arrivals"]) - 1)
        return {k for k, r in self._store["patents"].items() if r["arrival"] == last != "0"}

    def keys_of(self, entries: Sequence[Entry]) -> list[str]:
        """Empty for an unreadable row. A known number with another text is the same patent,
        unless the same file has that patent too.
        """
        hashes = [_hash(entry.patent) if entry.patent else "" for entry in entries]
        keys = [self._store["aliases"].get(each, each) for each in hashes]
        unknown = [n for n, key in enumerate(keys) if key and key not in self.patents]
        by_name = collections.defaultdict(list)
        for key, known in self.patents.items() if unknown else ():
            by_name[_name(known)].append(key)
        in_file = {(file_of(entry), key) for entry, key in zip(entries, keys, strict=True)}
        matched: dict[str, str] = {}
        for n in unknown:
            patent, file = entries[n].patent, file_of(entries[n])
            if patent and _is_known_by_name(patent) and keys[n] not in matched:
                free = (key for key in by_name[_name(patent)] if (file, key) not in in_file)
                matched[keys[n]] = next(free, keys[n])
                by_name[_name(patent)].append(matched[keys[n]])
                in_file.add((file, matched[keys[n]]))
        return [matched.get(key, key) for key in keys]

    def add(
        self, entries: Sequence[Entry], keys: Sequence[str], is_export: bool = True
    ) -> dict[str, list[str] | None]:
        """Return None for each new patent, and the columns that differ for each changed one."""
        news: dict[str, list[str] | None] = {}
        arrival = str(len(self._store["arrivals"])) if is_export else "0"
        first: dict[str, Entry] = {}
        for entry, key in zip(entries, keys, strict=True):
            if entry.patent and first.setdefault(key, entry) is entry and key not in self.patents:
                self._put(key, entry.patent.to_dict(), self._cells(entry), _fields(entry), arrival)
                news[key] = None
            elif entry.patent and first[key] is entry and (changed := self._update(key, entry)):
                news[key] = changed
            if entry.patent and (own := _hash(entry.patent)) != key:
                self._store.put("aliases", own, key)
        files = [Path(file_of(first[key])).name for key in news if news[key] is None]
        if files and is_export:
            text = f"{', '.join(list(dict.fromkeys(files))[:3])} ({datetime.date.today()})"
            self._store.put("arrivals", arrival, text)
        self._store.put("project", "field_columns", self.field_columns)
        return news

    def _update(self, key: str, entry: Entry) -> list[str]:
        """Empty cells erase nothing, and a sheet with the patent's former text changes nothing."""
        assert entry.patent
        record, own = self._store["patents"][key], _hash(entry.patent)
        has_same_text = own == _hash(self.patents[key])
        if not has_same_text and (own == key or own in self._store["aliases"]):
            return []
        kept = _IDENTIFYING if has_same_text else _IDENTIFYING[:1]  # Spreadsheets mangle them.
        cells, kept_columns = by_column(record["cells"]), set(map(self.field_columns.get, kept))
        changed = {
            column: cell
            for column, cell in by_column(self._cells(entry)).items()
            if column[0] not in kept_columns and _differs(cell, cells.get(column))
        }
        parts = {name: x for name, x in entry.patent.to_dict().items() if x and name not in kept}
        patent = record["patent"] | parts
        if changed or patent != record["patent"]:
            merged = [(name, cell) for (name, _), cell in (cells | changed).items()]
            self._put(key, patent, merged, record["fields"] | _fields(entry), record["arrival"])
        return [name for name, _ in changed]

    def _cells(self, entry: Entry) -> list[tuple[str, Any]]:
        """Exports name a field differently. Under one name, the master sheet can be read back."""
        cells, fields = flat_cells(entry)
        names = {
            at: self.field_columns.setdefault(field, cells[at][0]) for field, at in fields.items()
        }
        return [(names.get(at, name), _plain(cell)) for at, (name, cell) in enumerate(cells)]

    def _put(self, key: str, patent: dict, cells: list, fields: dict, arrival: str) -> None:
        record = {"patent": patent, "cells": cells, "fields": fields, "arrival": arrival}
        self._store.put("patents", key, record)
        self.patents[key] = Patent(**patent)


def _name(patent: Patent) -> tuple[str, str]:
    """An office's number, or else any other with the title."""
    return number_of(patent), "" if publication_of(patent) else letters(patent.title)


def _is_known_by_name(patent: Patent) -> bool:
    """A title alone will do only for a row that has lost its abstract."""
    has_more = number_of(patent) or not (patent.abstract or patent.claims)
    return bool(publication_of(patent) or (patent.title and has_more))


def _hash(patent: Patent) -> str:
    return hashlib.blake2b(" ".join(row_key(patent)).encode(), digest_size=10).hexdigest()


def _fields(entry: Entry) -> dict[str, str]:
    texts = {name: cell_text(entry.fields.get(name)) for name in ("applicant", "family")}
    return {name: text for name, text in texts.items() if text}


def _plain(cell: Any) -> Any:
    return cell if isinstance(cell, int | float) and cell_text(cell) else cell_text(cell)


def _differs(new: Any, old: Any) -> bool:
    new, old = cell_text(new).split(), cell_text(old)
    return bool(new) and new not in (old.split(), inert(old).split())
