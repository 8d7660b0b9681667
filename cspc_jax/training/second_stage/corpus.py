"""What the word model and the groups learn from: the training patents, and the `blend.` files."""

import collections
import dataclasses
import itertools
import logging
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from jaxtyping import Float

from cspc_jax.chunks import chunks
from cspc_jax.classifier.parts.seen import Seen
from cspc_jax.config_schema import DataSettings, Settings
from cspc_jax.data.dataset.dataset import Mapped, Split
from cspc_jax.data.examples import Example, outline_of
from cspc_jax.data.loading import Data
from cspc_jax.errors import CspcError
from cspc_jax.files.entries import Issue, ReadOptions
from cspc_jax.files.reading import read_entries
from cspc_jax.files.sources import find_source
from cspc_jax.files.tally import Tally
from cspc_jax.labels.editions import is_in_force
from cspc_jax.labels.scheme import Scheme
from cspc_jax.labels.titles import read_title_list
from cspc_jax.patents.record import Patent
from cspc_jax.patents.symbols import SCHEMES
from cspc_jax.storage.paths import user_path

_PATENTS_AT_ONCE = 512

_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class Corpus(Sequence[Example]):
    train: Split
    more: list[Example]  # Never embedded.
    emphasis: Float[np.ndarray, " N"]
    catchwords: dict[str, str]  # By symbol.
    usage: dict[str, float]  # How many applications have each IPC symbol.

    @classmethod
    def of(cls, data: Data, scheme: Scheme, settings: Settings) -> "Corpus":
        wanted = settings.blend
        chunked = chunks(_more_patents(data, scheme, settings), _PATENTS_AT_ONCE)
        more = [each for chunk in chunked for each in data.preprocessor(chunk, embed=False)]
        emphasis = np.full(len(more), wanted.source_weight, np.float32)
        catchwords, usage = collections.defaultdict(list), collections.Counter[str]()
        for symbol, text in _by_symbol(wanted.catchwords, scheme):
            catchwords[symbol].append(text)
        for symbol, count in _by_symbol(wanted.usage, scheme):
            if not count.isdecimal():
                raise CspcError(f"blend.usage gives {count!r} for {symbol}. It must be a count.")
            usage[symbol] += int(count)
        return cls(
            data.train,
            more,
            np.append(data.train_weights, emphasis),
            {symbol: "; ".join(texts) for symbol, texts in catchwords.items()},
            dict(usage),
        )

    def __len__(self) -> int:
        return len(self.train) + len(self.more)

    def __getitem__(self, index: Any) -> Any:
        return self.train[index] if index < len(self.train) else self.more[index - len(self.train)]

    @property
    def outlines(self) -> Sequence[Patent]:
        """Read when asked for, since millions of abstracts would fill the memory."""
        return Mapped(self, outline_of)

    def __iter__(self) -> Iterator[Example]:
        return itertools.chain(self.train, self.more)

    def codes(self, scheme: str) -> list[tuple[str, ...]]:
        return [*self.train.codes(scheme), *(example.codes(scheme) for example in self.more)]


def _more_patents(data: Data, scheme: Scheme, settings: Settings) -> Iterator[Patent]:
    if not settings.blend.source:
        return
    files = [file.path for file in find_source(DataSettings(settings.blend.source)).files]
    outlines = (outline_of(each) for split in data.held_out.values() for each in split)
    held_out = Seen.of(outlines, Seen(data.dataset.held_out_twins()))
    tally = Tally()
    for entry in tally.watch(read_entries(files, ReadOptions.from_setting(settings.data.columns))):
        if not (patent := entry.patent):
            continue
        if held_out.has_twin_of(patent, entry.family):
            tally.drop(Issue("a twin of a validation or test patent", patent.id), entry.location)
        elif not patent.codes(scheme.name):
            tally.drop(Issue(f"no {scheme.name.upper()} code", patent.id), entry.location)
        else:
            yield scheme.editions.applied_to(patent) if scheme.editions else patent
    _log.info("blend.source: %s", tally)


def _by_symbol(path: str, scheme: Scheme) -> Iterator[tuple[str, str]]:
    """A file that is laid out as a title list."""
    for symbol, text in read_title_list(user_path(path)).titles.items() if path else ():
        is_current = len(symbol) < 4 or any(is_in_force(symbol, each) for each in SCHEMES)
        for each in [symbol] if is_current else scheme.in_my_edition([symbol], "cpc"):
            yield each, text
