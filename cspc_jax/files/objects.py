"""Patents as Python programs hold them: a DataFrame, dicts, drafts, `Patent`s, or paths."""

import dataclasses
import itertools
import logging
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from cspc_jax.errors import CspcError
from cspc_jax.files.columns.content import SAMPLE_ROWS
from cspc_jax.files.columns.layout import ColumnFault
from cspc_jax.files.columns.records import RecordReader
from cspc_jax.files.drafts.sections import read_draft
from cspc_jax.files.entries import GUESSED_COLUMNS, Entry, Issue, Location, ReadOptions
from cspc_jax.files.formats.detection import may_hold_patents
from cspc_jax.files.reading import read_entries
from cspc_jax.files.tally import Tally
from cspc_jax.patents.record import UNNUMBERED, Patent, is_missing
from cspc_jax.storage.paths import user_path

Patents = Any  # A DataFrame, one patent or path, or an iterable of them.

_FILE_AMONG_DRAFTS = Issue("this looks like a file's name", "in a list, give it as a Path")

_log = logging.getLogger(__name__)


def entries_from(
    patents: Patents, columns: Mapping[str, str] | None = None, label_columns: Sequence[str] = ()
) -> Iterator[Entry]:
    """One for each patent, in order."""
    options = ReadOptions(columns or {}, descriptions=True, label_columns=label_columns)
    names = tuple(map(str, patents.columns)) if is_frame(patents) else None
    if names is not None:
        patents = patents.to_dict("records")
    elif isinstance(patents, str) and _is_file_name(patents):
        patents = [Path(patents)]
    elif isinstance(patents, Patent | str | Mapping | os.PathLike):
        patents = [patents]
    items = map(_plain_record, patents)
    sample = list(itertools.islice(items, SAMPLE_ROWS))
    reader, guesses = RecordReader(sample, options), {""}
    try:
        if names is not None:
            reader.layout(names).check()
    except ColumnFault as error:
        raise CspcError(f"The DataFrame: {error}. Name one: columns={{'title': ...}}.") from None
    for number, item in enumerate(itertools.chain(sample, items), start=1):
        if isinstance(item, os.PathLike):
            yield from _entries_in(item, options)
            continue
        entry = _entry(item, number, reader, options).checked_for_text()
        if isinstance(item, Mapping) and entry.layout and entry.layout.guesses not in guesses:
            guesses.add(entry.layout.guesses)
            _log.warning("%s", Issue(GUESSED_COLUMNS, entry.layout.guesses))
        yield entry


def _entries_in(path: os.PathLike[str], options: ReadOptions) -> Iterator[Entry]:
    tally = Tally()
    yield from tally.watch(read_entries([path], options))
    if tally.counts:
        _log.warning("%s", tally)


def _is_file_name(text: str) -> bool:
    """A title may end in ".pdf" or name a folder, but hardly without a space or with a slash."""
    if not re.fullmatch(r"[^\n\0]{1,1000}", text):
        return False
    has_suffix = bool(Path(text).suffix) and may_hold_patents(text)
    if os.path.exists(user_path(text)):
        return has_suffix or os.sep in text
    return has_suffix and " " not in text


def is_frame(patents: Patents) -> bool:
    return hasattr(patents, "columns") and hasattr(patents, "to_dict")


def frame_of(rows: Any, patents: Patents = None, columns: list[str] | None = None) -> Any:
    """With the index of the frame or the series that the rows are for."""
    try:
        import pandas
    except ImportError:
        raise CspcError("as_frame needs pandas: pip install pandas.") from None
    is_indexed = isinstance(patents, pandas.DataFrame | pandas.Series)
    return pandas.DataFrame(rows, patents.index if is_indexed else None, columns)


def _entry(item: Any, number: int, reader: RecordReader, options: ReadOptions) -> Entry:
    location, name = Location().at("row", number), f"{UNNUMBERED}{number}"
    if isinstance(item, Entry):
        return item
    if isinstance(item, Patent):
        return Entry(location, item)
    if isinstance(item, Mapping):
        return reader.entry(item, location, number)
    if not (isinstance(item, str) or is_missing(item)):
        raise CspcError(
            f"Row {number} is a {type(item).__name__}. Give a Patent, a dict, a draft's text or "
            "a Path."
        )
    text = _plain(item) or ""
    if _is_file_name(text):  # It is not opened: a column of texts may be anybody's.
        return Entry(location, reason=_FILE_AMONG_DRAFTS, id=name)
    try:
        return dataclasses.replace(read_draft(text, name, options), location=location)
    except CspcError as error:
        return Entry(location, reason=Issue.of(error), id=name)


def _plain_record(item: Any) -> Any:
    is_record = isinstance(item, Mapping)
    return {str(column): _plain(cell) for column, cell in item.items()} if is_record else item


def _plain(cell: Any) -> Any:
    if hasattr(cell, "tolist"):  # NumPy's arrays and numbers.
        cell = cell.tolist()
    if isinstance(cell, list | tuple):
        return [_plain(item) for item in cell]
    return None if is_missing(cell) else cell
