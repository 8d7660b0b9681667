"""Source files parsed in parallel, freed of duplicates, and cut into shards of three splits."""

import collections
import concurrent.futures
import contextlib
import functools
import glob
import gzip
import itertools
import multiprocessing
import os
import pickle
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, NamedTuple, cast

from tqdm import tqdm

from cspc_jax.errors import CspcError
from cspc_jax.patents.entries import ReadOptions
from cspc_jax.patents.limits import MIB
from cspc_jax.patents.reading import list_files, read_entries
from cspc_jax.patents.record import Patent, identity_of
from cspc_jax.patents.tally import Tally
from cspc_jax.storage import file_digest

SPLITS = ("train", "validation", "test")
_SHARD_SIZE = 512
_WORTH_PROCESSES = 16 * MIB
_SPLIT_NAME = re.compile(r"(train|validation|test|val|valid|dev)(?:[-_]\d.*?)?(?:\..*)?", re.I)


class SourceFile(NamedTuple):
    path: Path
    split: str | None  # None: by a hash of each patent's number.


class Shards(NamedTuple):
    files: dict[str, list[Path]]
    sizes: collections.Counter[Path]
    train_subclasses: list[str]
    tally: Tally


def find_sources(source: str) -> tuple[list[SourceFile], list[Path]]:
    """The files of a path, or of paths or patterns joined by commas; and those passed over."""
    if source == "-":
        raise CspcError("Training reads its source twice, so it needs a file, not standard input.")
    found: dict[Path, str | None] = {}
    passed_over: list[Path] = []
    for part in [source] if os.path.exists(os.path.expanduser(source)) else source.split(","):
        given = Path(part.strip()).expanduser()
        matches = [] if given.exists() else sorted(glob.glob(str(given)))
        for root in map(Path, matches or [str(given)]):
            files, others = list_files([root])
            passed_over += others
            for file in files:
                names = map(_SPLIT_NAME.fullmatch, reversed(file.relative_to(root.parent).parts))
                name = next((match[1].lower() for match in names if match), None)
                found[file] = name if name in (*SPLITS, None) else "validation"
    named = "train" in found.values()
    return [
        SourceFile(file, split if named else None) for file, split in found.items()
    ], passed_over


def source_digests(sources: Sequence[SourceFile]) -> list[str]:
    return [f"{s.split or 'hashed'} {_digest(s.path, s.path.stat().st_mtime_ns)}" for s in sources]


@functools.cache
def _digest(path: Path, changed: int) -> str:
    return file_digest(path)


def write_shards(
    sources: Sequence[SourceFile], options: ReadOptions, folder: Path, workers: int
) -> Shards:
    """Of patents with the same number the first stays, with test and validation files first."""
    sources = sorted(sources, key=lambda s: ("test", "validation", "train", None).index(s.split))
    has_validation = any(source.split == "validation" for source in sources)
    shards = Shards({}, collections.Counter(), [], Tally())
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
            if not files or shards.sizes[files[-1]] == _SHARD_SIZE:
                files.append(folder / f"{split}-{len(files)}")
            shards.sizes[files[-1]] += 1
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
