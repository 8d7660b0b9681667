"""The user's rows and columns written back, with ours beside them."""

import collections
import csv
import datetime
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import xlsxwriter

from cspc_jax.errors import CspcError
from cspc_jax.files.cells import inert
from cspc_jax.files.entries import Entry
from cspc_jax.files.fields import cell_text
from cspc_jax.landscape.label_columns import NONE

_LONGEST_CELL = 32_767  # Excel's limit.
_SCORE = "score: "


def check_sheet_name(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise CspcError(f"--out must end in .xlsx or .csv, not {path.name}.")


def result_cells(
    categories: Sequence[str], scores: np.ndarray, assigned: np.ndarray
) -> dict[str, Any]:
    names = [categories[column] for column in np.argsort(-scores) if assigned[column]]
    each = {_SCORE + name: round(float(x), 3) for name, x in zip(categories, scores, strict=True)}
    return {"predicted": "; ".join(names) or NONE} | each


def write_sheet(path: Path, entries: Sequence[Entry], added: Sequence[Mapping[str, Any]]) -> None:
    """A column that we wrote before is overwritten. Any other stays, even if its name repeats."""
    rows = [
        _own_cells(e) | {(name, 1): x for name, x in a.items()}
        for e, a in zip(entries, added, strict=True)
    ]
    columns = list(dict.fromkeys(column for row in rows for column in row))
    table: list[list[Any]] = [
        [name for name, _ in columns],
        *([row.get(c) for c in columns] for row in rows),
    ]
    (_write_csv if path.suffix.lower() == ".csv" else _write_xlsx)(path, table)


def _own_cells(entry: Entry) -> dict[tuple[str, int], Any]:
    seen: collections.Counter[str] = collections.Counter()
    cells = {}
    for name, cell in (
        entry.row or (entry.patent.to_dict() if entry.patent else {"id": entry.id}).items()
    ):
        seen[name] += 1
        if isinstance(cell, list):  # Claims and codes from XML or JSON.
            cell = "\n".join(cell_text(x.get("text") if isinstance(x, dict) else x) for x in cell)
        cells[name, seen[name]] = cell
    return {column: cell for column, cell in cells.items() if not column[0].startswith(_SCORE)}


def _write_csv(path: Path, table: Sequence[Sequence[Any]]) -> None:
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:  # For Excel.
        csv.writer(file).writerows([inert(cell_text(cell)) for cell in row] for row in table)


def _write_xlsx(path: Path, table: Sequence[Sequence[Any]]) -> None:
    with (
        path.open("wb") as file,
        xlsxwriter.Workbook(
            file, {"default_date_format": "yyyy-mm-dd", "remove_timezone": True}
        ) as book,
    ):
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.set_row(0, None, book.add_format({"bold": True}))
        sheet.set_column(0, len(table[0]) - 1, 22)
        for row, cells in enumerate(table):
            for column, cell in enumerate(cells):
                text = cell_text(cell).encode(errors="replace").decode()
                if len(text) > _LONGEST_CELL:
                    raise CspcError(
                        f"Row {row + 1} has a cell too long for Excel. Write a .csv instead."
                    )
                if text and isinstance(cell, int | float | datetime.date):
                    sheet.write(row, column, cell)
                elif text:
                    sheet.write_string(row, column, text)  # Never a formula or a link.
