"""The one way in: any supported file, folder or standard input, as a stream of entries."""

import contextlib
import dataclasses
import io
import logging
import math
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path, PurePath

from cspc_jax.errors import CspcError, first_line
from cspc_jax.files import streams, tables
from cspc_jax.files.drafts import parse_draft
from cspc_jax.files.entries import SEQUENCE_LISTING, Entry, ReadOptions
from cspc_jax.files.fields import FIELDS
from cspc_jax.files.json_records import read_json
from cspc_jax.files.streams import Stream
from cspc_jax.files.tally import Tally
from cspc_jax.files.uspto_xml import read_xml
from cspc_jax.patents import limits
from cspc_jax.patents.record import Patent, has_text

PathLike = str | os.PathLike[str]

STANDARD_INPUT = "-"
_COMPRESSED = {".gz", ".xz", ".bz2"}
_TABLES = {".csv", ".tsv", ".tab"}
_DRAFTS = {".txt", ".text", ".md", ""}
_READ_IN_FOLDERS = {".xml", ".zip", ".jsonl", ".ndjson", ".json", ".xls", ".xlsx", ".ods"}
_READ_IN_FOLDERS |= {".parquet", ".txt", *_TABLES}

_log = logging.getLogger(__name__)


def read_patents(
    *paths: PathLike | Iterable[PathLike],
    columns: Mapping[str, str] | None = None,
    descriptions: bool = False,
) -> Iterator[Patent]:
    """Stream the patents of files and folders.

    `columns` maps a field, such as "title", to your own column's name. Skipped documents are
    logged as a warning; a broken file raises `CspcError`.
    """
    flat = [p for path in paths for p in ([path] if isinstance(path, str | os.PathLike) else path)]
    tally = Tally()
    for entry in tally.watch(read_entries(flat, ReadOptions(columns or {}, descriptions))):
        if entry.patent:
            yield entry.patent
    if tally.counts:
        _log.warning("%s", tally)


def read_entries(
    paths: Iterable[PathLike],
    options: ReadOptions,
    on_broken_file: Callable[[CspcError], None] | None = None,
) -> Iterator[Entry]:
    if unknown := options.columns.keys() - set(FIELDS):
        raise CspcError(f"There is no field {min(unknown)!r}. Choose from {', '.join(FIELDS)}.")
    files, others = list_files(paths)
    yield from (Entry(str(path), notes=("file of another kind, not read",)) for path in others)
    for path in files:
        try:
            yield from read_file(path, options)
        except CspcError as error:
            if on_broken_file is None:
                raise
            on_broken_file(error)


def list_files(paths: Iterable[PathLike]) -> tuple[list[Path], list[Path]]:
    """The files to read, and the files in folders that are passed over."""
    files, others = [], []
    for path in (Path(path).expanduser() for path in paths):
        if os.path.isdir(path):
            inside = sorted(
                Path(folder, name)
                for folder, _, names in os.walk(path, followlinks=True)
                for name in names
                if not streams.is_clutter(Path(folder, name).relative_to(path).parts)
            )
            readable = [file for file in inside if _may_hold_patents(file.name)]
            if not readable:
                raise CspcError(
                    f"{path} holds no patent files. See docs/inputs.md for the formats."
                )
            files += readable
            others += sorted(set(inside) - set(readable))
        elif os.path.exists(path) or str(path) == STANDARD_INPUT:
            files.append(path)
        else:
            raise CspcError(f"There is no file or folder {path}. Check the path.")
    return files, others


def read_file(path: Path, options: ReadOptions) -> Iterator[Entry]:
    with contextlib.ExitStack() as stack, naming_faults(str(path)):
        if str(path) == STANDARD_INPUT:
            file, name = sys.stdin.buffer, "stdin"
        else:
            file, name = stack.enter_context(path.open("rb")), str(path)
        size = path.stat().st_size if path.is_file() else math.inf
        inner = streams.open_streams(file, name, streams.Allowance.for_size(size))
        yield from _read_streams(inner, name, options)


def read_bytes(data: bytes, name: str) -> Iterator[Entry]:
    with naming_faults(name):
        allowance = streams.Allowance.for_size(len(data))
        inner = streams.open_streams(io.BufferedReader(io.BytesIO(data)), name, allowance)
        yield from _read_streams(inner, name, ReadOptions())


@contextlib.contextmanager
def naming_faults(name: str) -> Iterator[None]:
    try:
        yield
    except CspcError as error:
        raise CspcError(f"{name}: {error}.") from None
    except streams.DAMAGE as error:
        raise CspcError(f"{name}: damaged or unreadable ({first_line(error)}).") from None


def _read_streams(inner: Iterable[Stream], name: str, options: ReadOptions) -> Iterator[Entry]:
    """One file's entries. It is broken, as a whole, if it has faults and not one patent."""
    held: list[Entry] | None = []
    for stream in inner:
        for entry in (
            _read_stream(stream, options) if stream.name == name else _member(stream, options)
        ):
            if entry.patent and not has_text(entry.patent):
                reason = "no title, abstract or claims"
                entry = dataclasses.replace(entry, patent=None, reason=reason, id=entry.patent.id)
            if held is None:
                yield entry
            elif entry.patent:
                yield from (*held, entry)
                held = None
            else:
                held.append(entry)
    if held is not None:
        if faults := [entry for entry in held if entry.reason not in ("", SEQUENCE_LISTING)]:
            columns = ", ".join(column for column, _ in faults[0].row)
            reason = faults[0].reason
            if columns and "columns" not in reason:
                reason += f" (the columns are {columns})"
            raise CspcError(reason)
        if not any(entry.reason for entry in held):
            raise CspcError("it holds no patents")
        yield from held


def _member(stream: Stream, options: ReadOptions) -> Iterator[Entry]:
    """One bad file in an archive costs only itself."""
    if not _may_hold_patents(stream.name):
        yield Entry(stream.name, notes=("file of another kind, not read",))
        return
    try:
        yield from _read_stream(stream, options)
    except CspcError as error:
        yield Entry(stream.name, reason=str(error))


def _read_stream(stream: Stream, options: ReadOptions) -> Iterable[Entry]:
    """Content tells the format where it can, since names often lie."""
    suffix = _suffix(stream.name)
    start = stream.head[:4096].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if not start:
        raise CspcError("the file is empty")
    if stream.head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return tables.read_workbook(stream.whole(), stream.name, options)
    if stream.head.startswith(b"PAR1"):
        return tables.read_parquet(stream.whole(), stream.name, options)
    if start.startswith(b"<"):
        return read_xml(stream, options)
    if start.startswith((b"%PDF", b"{\\rtf")):
        raise CspcError("a PDF or RTF document; save it as plain text")
    if b"PATN" in [line.strip() for line in start.splitlines()[:2]]:
        raise CspcError("USPTO's text format from before 2002 (PATN); only XML v4.x is read")
    is_list = start.startswith(b"[") and start[1:].lstrip().startswith((b"{", b"[", b"]"))
    if start.startswith(b"{") or is_list or suffix in (".json", ".jsonl", ".ndjson"):
        return read_json(stream, options)
    text = streams.to_text(stream.whole())
    if text.count("\0") > max(3, len(text) // 1000):
        raise CspcError("not text, nor any format that is read; see docs/inputs.md")
    text = text.replace("\0", "")  # Fixed-width exports leave a few.
    if suffix not in _DRAFTS or options.columns or tables.has_header(text, options):
        return tables.read_csv(text, stream.name, options)
    if len(text) > limits.DOCUMENT_BYTES:
        raise CspcError(f"a draft may have {limits.DOCUMENT_BYTES // limits.MIB} MiB at most")
    return [Entry(stream.name, parse_draft(text, PurePath(stream.name).stem, options.descriptions))]


def _suffix(name: str) -> str:
    path = PurePath(name.lower())
    return PurePath(path.stem).suffix if path.suffix in _COMPRESSED else path.suffix


def _may_hold_patents(name: str) -> bool:
    is_about_the_folder = PurePath(name).stem.lower() in ("readme", "license")
    return _suffix(name) in _READ_IN_FOLDERS and not is_about_the_folder
