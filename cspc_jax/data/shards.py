"""Source files parsed in parallel, freed of duplicates, and cut into shards of three splits."""

import concurrent.futures
import contextlib
import gzip
import itertools
import multiprocessing
import pickle
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, NamedTuple, cast

from tqdm import tqdm

from cspc_jax.errors import CspcError
from cspc_jax.files.entries import ReadOptions
from cspc_jax.files.reading import read_entries
from cspc_jax.files.sources import SourceFile
from cspc_jax.files.tally import Tally
from cspc_jax.patents.limits import MIB
from cspc_jax.patents.record import Patent, identity_of

SHARD_SIZE = 512
_WORTH_PROCESSES = 16 * MIB


class Shards(NamedTuple):
    files: dict[str, list[Path]]
    origins: dict[Path, list[int]]  # Of each shard's patents.
    train_subclasses: list[str]
    tally: Tally


def write_shards(
    sources: Sequence[SourceFile], options: ReadOptions, folder: Path, workers: int
) -> Shards:
    """Of patents with the same number the first stays, with test and validation files first."""
    sources = sorted(sources, key=lambda s: ("test", "validation", "train", None).index(s.split))
    has_validation = any(source.split == "validation" for source in sources)
    shards = Shards(files={}, origins={}, train_subclasses=[], tally=Tally())
    seen: set[bytes] = set()
    subclasses: set[str] = set()
    for source, parsed, tally in _parse_all(sources, options, folder, workers):
        shards.tally.add(tally)
        for patent in read_shard(parsed):
            identity = identity_of(patent)
            if identity in seen or not patent.ipc:
                reason = "a duplicate" if patent.ipc else "no IPC code"
                shards.tally.drop(f"{reason}: {patent.id}", str(source.path))
                continue
            seen.add(identity)
            split = _split_of(identity, source.split, has_validation)
            if split == "train":
                subclasses.update(patent.subclasses)
            files = shards.files.setdefault(split, [])
            if not files or len(shards.origins[files[-1]]) == SHARD_SIZE:
                files.append(folder / f"{split}-{len(files)}")
            shards.origins.setdefault(files[-1], []).append(source.origin)
            with _open(files[-1], "ab") as file:
                pickle.dump(patent, file)
        parsed.unlink()
    if "train" not in shards.files:
        raise CspcError(f"No patent with an IPC code is left to train on.\n{shards.tally}")
    return shards._replace(train_subclasses=sorted(subclasses))


def read_shard(path: Path) -> Iterator[Patent]:
    """Shards are scratch files of this same build, so pickle is safe here."""
    with _open(path, "rb") as file, contextlib.suppress(EOFError):
        while True:
            yield pickle.load(file)


def _open(path: Path, mode: str) -> IO[bytes]:
    return cast(IO[bytes], gzip.open(path, mode, compresslevel=1))


def _split_of(identity: bytes, named: str | None, has_validation: bool) -> str:
    tenth = int.from_bytes(identity, "big") % 10
    if named is None:
        return {8: "validation", 9: "test"}.get(tenth, "train")
    return "validation" if named == "train" and not has_validation and tenth == 8 else named


def _parse_all(
    sources: Sequence[SourceFile], options: ReadOptions, folder: Path, workers: int
) -> Iterator[tuple[SourceFile, Path, Tally]]:
    targets = [folder / f"parsed-{index}" for index in range(len(sources))]
    jobs = [source.path for source in sources], targets, itertools.repeat(options)
    with contextlib.ExitStack() as stack:
        tallies: Iterator[Tally] = map(_parse, *jobs)
        size = sum(source.path.stat().st_size for source in sources)
        if min(workers, len(sources)) > 1 and size > _WORTH_PROCESSES:
            # Forking a process that has started JAX can deadlock.
            pool = concurrent.futures.ProcessPoolExecutor(
                workers, multiprocessing.get_context("spawn")
            )
            stack.callback(pool.shutdown, cancel_futures=True)
            tallies = pool.map(_parse, *jobs)
        progress = tqdm(tallies, "Reading", len(sources), unit="file", leave=False, mininterval=1)
        yield from zip(sources, targets, progress, strict=True)


def _parse(source: Path, target: Path, options: ReadOptions) -> Tally:
    tally = Tally(notes_duplicates=False)
    with _open(target, "wb") as file:
        for entry in tally.watch(read_entries([source], options)):
            if entry.patent:
                pickle.dump(entry.patent, file)
    return tally
