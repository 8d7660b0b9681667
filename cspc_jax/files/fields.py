"""From named cells, as in an export's row or a JSON object, to a patent."""

import ast
import datetime
import functools
import json
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from cspc_jax.errors import CspcError
from cspc_jax.files.entries import Entry, ReadOptions
from cspc_jax.patents.record import UNNUMBERED, Patent
from cspc_jax.patents.symbols import unreadable_codes

TEXT_FIELDS = ("title", "abstract", "claims", "description")

# The likeliest name first. Case, spaces and punctuation don't matter.
_NAMES = {
    "id": "id, display key, publication number, publication no, patent number, patent no, "
    "document number, doc number, patent id, application id, application number, number, pn",
    "title": "title, invention title, patent title, english title",
    "abstract": "abstract, patent abstract, english abstract, abstract text",
    "claims": "claims, claim, claim text, claims text, first claim",
    "description": "description, full description, detailed description",
    "ipc": "ipc, ipcr classifications, ipc classifications, ipc classification, ipcr, ipcs, "
    "international classification, international patent classification, ipc classes, ipc class, "
    "ipc codes, ipc code, ipcr labels",
    "cpc": "cpc, cpc classifications, cpc classification, cooperative patent classification, "
    "cpcs, cpc classes, cpc codes, cpc code, cpc labels",
    "main_ipc": "main ipcr label, main ipc, primary ipc",
    "main_cpc": "main cpc label, main cpc, primary cpc",
    "date": "date, publication date, date published, publication year, year, application date",
    "applicant": "applicant, applicants, assignee, assignees, owners",
    "family": "family, family number, family id, simple family members, family members",
}
FIELDS = tuple(_NAMES)
_MAY_REPEAT = ("claims", "ipc", "cpc")  # Claim 1, Claim 2, ...
_PLACEHOLDER = re.compile(r"n/?a|#n/a|nan|null|-", re.I)
_NO_ABSTRACT = re.compile(  # SumoBrain's notice, which a family member's abstract may follow.
    r"\Aabstract not available for\W*[a-z]{0,2} ?\d*(?:[a-z]\d?\b)?\W*"
    r"(?:abstract of correspond\w+ document\W*[a-z]{2}\d+\W*)?",
    re.IGNORECASE,
)
_UNPADDED_CODE = re.compile(r"\b([A-HY]\d\d[A-Z])\d+\b(?!/)")


def column_key(name: Any) -> str:
    return re.sub(r"[\W_]+", "", str(name).casefold())


_KEYS = {field: [column_key(name) for name in names.split(",")] for field, names in _NAMES.items()}


def find_columns(names: Sequence[str], chosen: Mapping[str, str]) -> dict[str, list[int]]:
    """Each recognised field's columns. The user's choices come before the usual names."""
    return _find_columns(tuple(names), tuple(chosen.items()))


@functools.lru_cache(maxsize=64)
def _find_columns(
    names: tuple[str, ...], chosen: tuple[tuple[str, str], ...]
) -> dict[str, list[int]]:
    keys = [column_key(name) for name in names]
    taken = {column_key(name) for _, name in chosen}
    free = ["" if key in taken else re.sub(r"(english|en)$", "", key) for key in keys]
    unnumbered = [key.rstrip("0123456789") for key in free]
    found = {}
    for field, usual in _KEYS.items():
        among = unnumbered if field in _MAY_REPEAT else free
        if key := next((key for key in usual if key in among), None):
            columns = [column for column, other in enumerate(among) if other == key]
            found[field] = columns if field in _MAY_REPEAT else columns[:1]
    for field, name in chosen:
        found[field] = [keys.index(key)] if (key := column_key(name)) in keys else []
    return {field: columns for field, columns in found.items() if columns}


def _unread_columns(names: tuple[str, ...], chosen: tuple[tuple[str, str], ...]) -> tuple[str, ...]:
    found = _find_columns(names, chosen)
    return tuple(
        f"column not read: {name}; to read it, give --column {field}=NAME"
        for field in ("title", "abstract", "claims", "ipc")
        for name in names
        if field not in found and field.rstrip("s") in column_key(name)
    )


def column_fault(names: Sequence[str], chosen: Mapping[str, str]) -> str | None:
    """Why these columns can't be read as patents, if they can't."""
    columns = find_columns(names, chosen)
    missing = [name for field, name in chosen.items() if field not in columns]
    if not missing and columns.keys() & TEXT_FIELDS:
        return None
    present = ", ".join(name[:40] for name in names[:60] if name) or "none"
    lack = f"column {missing[0]!r}" if missing else "title, abstract or claims column"
    return f"no {lack}: the columns are {present}. Name one with --column title=NAME"


def cell_text(cell: Any) -> str:
    """A cell as its owner sees it: no `.0` on a number, no midnight on a date."""
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime.date):
        return cell.isoformat().removesuffix("T00:00:00")
    if isinstance(cell, list | tuple):
        return "; ".join(map(cell_text, cell))
    return str(cell)


def entry_from_cells(
    names: Sequence[str], cells: Sequence[Any], place: str, ordinal: int, options: ReadOptions
) -> Entry:
    columns = find_columns(names, options.columns)
    fields = {
        field: cells[first]
        if not more
        else [cells[c] for c in (first, *more) if cell_text(cells[c])]
        for field, (first, *more) in columns.items()
    }
    row = tuple(zip(names, cells, strict=True))
    # Espacenet lists a family's numbers on separate lines.
    number = cell_text(fields.get("id")).strip().splitlines() or [f"{UNNUMBERED}{ordinal}"]
    try:
        if fault := column_fault(names, options.columns):
            raise CspcError(fault)
        codes = {kind: _codes(kind, names, columns, fields) for kind in ("ipc", "cpc")}
        patent = Patent(
            id=number[0],
            title=_text(fields, "title"),
            abstract=_text(fields, "abstract"),
            claims=_claims(fields),
            ipc=codes["ipc"],
            cpc=codes["cpc"],
            description=_text(fields, "description") if options.descriptions else "",
            date=_text(fields, "date"),
        )
    except CspcError as error:
        return Entry(place, reason=str(error), id=number[0], row=row, fields=fields)
    notes = tuple(f"unreadable code: {code}" for code in unreadable_codes(";".join(codes.values())))
    notes += _unread_columns(tuple(names), tuple(options.columns.items())) if ordinal == 1 else ()
    return Entry(place, patent, notes=notes, row=row, fields=fields)


def _text(fields: Mapping[str, Any], field: str) -> str:
    cell = fields.get(field)
    parts = cell if isinstance(cell, list) else [cell]
    if any(isinstance(part, Mapping | list) for part in parts):
        raise CspcError(f"a field is not text: {field}")
    if field == "title" and len(parts) > 1:
        raise CspcError("several titles in one record: give one record per patent")
    text = _NO_ABSTRACT.sub("", "\n".join(map(cell_text, parts)).strip())
    return "" if _PLACEHOLDER.fullmatch(text) else text


def _claims(fields: Mapping[str, Any]) -> str | list[Any]:
    cell = fields.get("claims")
    if isinstance(cell, str) and cell.startswith(("['", '["', "[{")):
        cell = list_literal(cell) or cell
    if isinstance(cell, list):
        return ["" if claim is None else claim for claim in cell]
    return _text(fields, "claims")


def list_literal(text: str) -> list[Any] | None:
    """A list that pandas or a JSON writer put into one cell."""
    for parse in (json.loads, ast.literal_eval):
        try:
            value = parse(text)
        except (ValueError, SyntaxError, RecursionError, MemoryError, TypeError):
            continue
        return value if isinstance(value, list) else None
    return None


def _codes(
    kind: str, names: Sequence[str], columns: Mapping[str, list[int]], fields: Mapping[str, Any]
) -> str:
    parts = []
    for field in (f"main_{kind}", kind):
        if field in columns:
            text = cell_text(fields[field])
            # HUPD drops the slash without padding, so only the subclass can be told for sure.
            is_hupd = column_key(names[columns[field][0]]).endswith(("label", "labels"))
            parts.append(_UNPADDED_CODE.sub(r"\1", text) if is_hupd else text)
    return ";".join(parts)
