"""Patents as Python programs hold them: a DataFrame, dicts, drafts as strings, or `Patent`s."""

import dataclasses
from collections.abc import Iterator, Mapping
from typing import Any

from cspc_jax.errors import CspcError
from cspc_jax.files.columns import ColumnFault, layout_of
from cspc_jax.files.drafts import read_draft
from cspc_jax.files.entries import Entry, ReadOptions
from cspc_jax.files.json_records import entry_from_json
from cspc_jax.patents.record import NO_TEXT, UNNUMBERED, Patent, has_text, is_missing

Patents = Any  # A DataFrame, one patent, or an iterable of patents.

_SOURCE = "Python"


def entries_from(patents: Patents, columns: Mapping[str, str] | None = None) -> Iterator[Entry]:
    """One for each, in order."""
    options = ReadOptions(columns or {}, descriptions=True)
    if is_frame(patents):
        try:
            layout_of(list(map(str, patents.columns)), options.columns).check()
        except ColumnFault as error:
            raise CspcError(
                f"The DataFrame has {error}. Name one: columns={{'title': ...}}."
            ) from None
        patents = patents.to_dict("records")
    elif isinstance(patents, Patent | str | Mapping):
        patents = [patents]
    for number, item in enumerate(patents, start=1):
        entry = _entry(item, f"{_SOURCE}, row {number}", number, options)
        if entry.patent and not has_text(entry.patent):
            entry = dataclasses.replace(entry, patent=None, reason=NO_TEXT, id=entry.patent.id)
        yield entry


def is_frame(patents: Patents) -> bool:
    return hasattr(patents, "columns") and hasattr(patents, "to_dict")


def frame_of(rows: Any, patents: Patents = None) -> Any:
    """With the index of the frame or the series that the rows are for."""
    try:
        import pandas
    except ImportError:
        raise CspcError("as_frame needs pandas: pip install pandas.") from None
    is_indexed = isinstance(patents, pandas.DataFrame | pandas.Series)
    return pandas.DataFrame(rows, index=patents.index if is_indexed else None)


def _entry(item: Any, place: str, number: int, options: ReadOptions) -> Entry:
    if isinstance(item, Patent):
        return Entry(place, item)
    if isinstance(item, Mapping):
        record = {str(name): _plain(cell) for name, cell in item.items()}
        return entry_from_json(record, place, number, options)
    if not (isinstance(item, str) or is_missing(item)):
        raise CspcError(
            f"{place} is a {type(item).__name__}. Give a Patent, a dict or a draft's text; "
            "read_patents reads files."
        )
    name = f"{UNNUMBERED}{number}"
    try:
        return dataclasses.replace(read_draft(_plain(item) or "", name, options), place=place)
    except CspcError as error:
        return Entry(place, reason=str(error), id=name)


def _plain(cell: Any) -> Any:
    if hasattr(cell, "tolist"):  # NumPy's arrays and numbers.
        cell = cell.tolist()
    if isinstance(cell, list | tuple):
        return [_plain(item) for item in cell]
    return None if is_missing(cell) else cell
