"""Source files parsed in parallel, freed of duplicates, and cut into shards of three splits."""

import collections
import contextlib
import gzip
import logging
import pickle
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, NamedTuple, cast

import joblib
from tqdm import tqdm

from cspc_jax.data.dataset.splitting import Facts, Splitting
from cspc_jax.errors import CspcError
from cspc_jax.files.entries import Issue, Location, ReadOptions
from cspc_jax.files.reading import read_entries
from cspc_jax.files.sources import SPLITS, SourceFile
from cspc_jax.files.tally import Tally
from cspc_jax.patents.dates import is_day_first
from cspc_jax.patents.identity import number_of
from cspc_jax.patents.limits import MIB
from cspc_jax.patents.record import Patent
from cspc_jax.patents.symbols import subclasses_of

SHARD_SIZE = 512
_NO_DATE = "no date to split by, or one with day and month in doubt (write 2023-01-31)"
_WORTH_PROCESSES = 16 * MIB
_IDLE_SECONDS = 10  # Workers then end, and free their memory for training.

_log = logging.getLogger(__name__)


class Shards(NamedTuple):
    files: dict[str, list[Path]]
    origins: dict[Path, list[int]]  # Of each shard's patents.
    train_subclasses: list[str]
    held_out_twins: list[int]  # The `twin_hashes` of the validation and test patents.
    summary: str  # What was read, and where it went.


class _Parsed(NamedTuple):
    path: Path
    facts: list[Facts]
    tally: Tally
    carried: int = 0  # Patents with a code that is not in force.


def write_shards(
    sources: Sequence[SourceFile],
    options: ReadOptions,
    splitting: Splitting,
    folder: Path,
    workers: int,
) -> Shards:
    """Of a patent that comes twice the first stays, with test and validation files first."""
    sources = sorted(sources, key=lambda s: ("test", "validation", "train", None).index(s.split))
    parsed, tally = list(_parse_all(sources, options, splitting, folder, workers)), Tally()
    first: dict[bytes, Facts] = {}
    for file in parsed:
        tally.add(file.tally)
        for facts in file.facts:
            if not splitting.lacks_date(facts):
                first.setdefault(facts.identity, facts)
    splits, leaks = splitting.splits(list(first.values()))
    split_of = dict(zip(first, splits, strict=True))
    shards, subclasses, lines = Shards({}, {}, [], [], ""), set[str](), []
    for source, file in zip(sources, parsed, strict=True):
        counts = collections.Counter[str]()
        for patent, facts in zip(read_shard(file.path), file.facts, strict=True):
            fault = _NO_DATE if splitting.lacks_date(facts) else ""
            if fault or not (split := split_of.pop(facts.identity, None)):
                tally.drop(Issue(fault or "a duplicate", patent.id), Location(str(source.path)))
                continue
            counts[split] += 1
            if split == "train":
                subclasses.update(subclasses_of(patent.codes(splitting.scheme)))
            else:
                shards.held_out_twins.extend(facts.twin_hashes)
            _append(shards, patent, split, source.origin, folder)
        file.path.unlink()
        shares = ", ".join(f"{name} {counts[name]}" for name in SPLITS if counts[name])
        rule = "" if source.split else f" (split by {splitting.by})"
        lines.append(f"  {source.path}: {shares or 'no patent'}{rule}")
    if carried := sum(file.carried for file in parsed):
        lines.append(f"{carried} patents have codes that are not in force: carried over.")
    summary = "\n".join([str(tally), "Splits:", *lines, *leaks])
    if "train" not in shards.files:
        _log.warning("%s", summary)
        scheme = splitting.scheme.upper()
        raise CspcError(f"No patent with a code of the {scheme} is left to train on.")
    return shards._replace(train_subclasses=sorted(subclasses), summary=summary)


def _append(shards: Shards, patent: Patent, split: str, origin: int, folder: Path) -> None:
    files = shards.files.setdefault(split, [])
    if not files or len(shards.origins[files[-1]]) == SHARD_SIZE:
        files.append(folder / f"{split}-{len(files)}")
    shards.origins.setdefault(files[-1], []).append(origin)
    with _open(files[-1], "ab") as file:
        pickle.dump(patent, file)


def read_shard(path: Path) -> Iterator[Patent]:
    """Shards are scratch files of this same build, so pickle is safe here."""
    with _open(path, "rb") as file, contextlib.suppress(EOFError):
        while True:
            yield pickle.load(file)


def _open(path: Path, mode: str) -> IO[bytes]:
    return cast(IO[bytes], gzip.open(path, mode, compresslevel=1))


def _parse_all(
    sources: Sequence[SourceFile],
    options: ReadOptions,
    splitting: Splitting,
    folder: Path,
    workers: int,
) -> Iterator[_Parsed]:
    size = sum(source.path.stat().st_size for source in sources)
    workers = min(workers, len(sources)) if size > _WORTH_PROCESSES else 1
    # Loky neither forks, which JAX does not survive, nor runs the user's script again.
    with joblib.parallel_config("loky", idle_worker_timeout=_IDLE_SECONDS):
        parsed = joblib.Parallel(workers, return_as="generator")(
            joblib.delayed(_parse)(source, folder / f"parsed-{index}", options, splitting)
            for index, source in enumerate(sources)
        )
        yield from tqdm(parsed, "Reading", len(sources), unit="file", leave=False, mininterval=1)


def _parse(source: SourceFile, target: Path, options: ReadOptions, splitting: Splitting) -> _Parsed:
    parsed = _Parsed(target, [], Tally(notes_duplicates=False))
    single_parts: dict[bytes, int] = {}
    carried = 0
    with _open(target, "wb") as file:
        for entry in parsed.tally.watch(read_entries([source.path], options)):
            if not (patent := entry.patent):
                continue
            if splitting.editions:
                patent = splitting.editions.applied_to(patent)
                carried += patent.codes(splitting.scheme) != entry.patent.codes(splitting.scheme)
            facts = Facts.of(patent, entry.family, source.split)
            parts = patent.claims, patent.ipc, patent.cpc
            is_one_part = entry.rows and number_of(patent) and max(map(len, parts)) == 1
            if is_one_part and single_parts.setdefault(facts.identity, hash(parts)) != hash(parts):
                raise CspcError(
                    f"{entry.location}: {patent.id} has another claim or code in a row further "
                    "up. Sort the table by number, so that its rows are joined."
                )
            if fault := splitting.fault(patent, facts):
                parsed.tally.drop(Issue(fault, patent.id), entry.location)
            else:
                pickle.dump(patent, file)
                parsed.facts.append(facts)
    order = is_day_first(facts.days for facts in parsed.facts)
    return parsed._replace(facts=[facts.dated(order) for facts in parsed.facts], carried=carried)
