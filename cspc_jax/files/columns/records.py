"""Records that bring their own names: JSON's objects, Parquet's rows, tagged lines and dicts."""

import collections
import contextlib
import functools
import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from cspc_jax.files.columns.choosing import layout_of
from cspc_jax.files.columns.content import SAMPLE_ROWS, Content, content_of
from cspc_jax.files.columns.fields import entry_from_row
from cspc_jax.files.columns.layout import Layout
from cspc_jax.files.columns.nested import flattened, sample_text
from cspc_jax.files.entries import Entry, Issue, Location, ReadOptions, Row

TOO_DEEP = Issue("JSON nested too deeply")


class RecordReader:
    """A name means the same in all records, so its cells are looked at in the first ones."""

    def __init__(self, sample: Iterable[Any], options: ReadOptions):
        self._options = options
        cells = collections.defaultdict(list)
        for record in (each for each in sample if isinstance(each, Mapping)):
            with contextlib.suppress(RecursionError):
                for name, cell in self._cells(record).items():
                    cells[name].append(sample_text(cell))
        self._contents = {name: content_of(texts) for name, texts in cells.items()}
        self.layout = functools.lru_cache(maxsize=64)(self._layout)

    def entry(self, record: Any, location: Location, ordinal: int) -> Entry:
        if not isinstance(record, Mapping):
            return Entry(location, reason=Issue("not a JSON object"))
        try:
            cells = self._cells(record)
            for name in cells.keys() - self._contents.keys():
                self._contents[name] = content_of([sample_text(cells[name])])
            row, layout = Row(tuple(record.items())), self.layout(tuple(cells))
            return entry_from_row(row, [*cells.values()], layout, location, ordinal, self._options)
        except RecursionError:
            return Entry(location, reason=TOO_DEEP)

    def _cells(self, record: Mapping[str, Any]) -> Mapping[str, Any]:
        is_nested = any(isinstance(cell, Mapping | list) for cell in record.values())
        return flattened(record, self._options.columns.values()) if is_nested else record

    def _layout(self, names: tuple[str, ...]) -> Layout:
        contents = [self._contents.get(name, Content()) for name in names]
        return layout_of(names, self._options.columns, contents, self._options.label_columns)


def read_records(records: Iterable[tuple[Location, Any]], options: ReadOptions) -> Iterator[Entry]:
    """An entry among them, as for a broken line, passes as it is."""
    records = iter(records)
    sample = list(itertools.islice(records, SAMPLE_ROWS))
    reader = RecordReader((record for _, record in sample), options)
    for ordinal, (location, record) in enumerate(itertools.chain(sample, records), start=1):
        yield record if isinstance(record, Entry) else reader.entry(record, location, ordinal)
