"""A built dataset: found by its sources and settings, built if absent, read by index."""

import dataclasses
import hashlib
import json
import logging
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, cast

import filelock
import grain
import numpy as np
import tensorflow_datasets as tfds
from jaxtyping import Int
from tqdm import tqdm

from cspc_jax.data.builder import ClaimGraphs, ExampleSpec, open_maker, prepare_quietly
from cspc_jax.data.examples import Example
from cspc_jax.data.records import from_record
from cspc_jax.errors import CspcError
from cspc_jax.patents.entries import ReadOptions
from cspc_jax.patents.splits import SourceFile, find_sources, source_digests, write_shards
from cspc_jax.patents.symbols import subclasses_of
from cspc_jax.storage import (
    read_manifest,
    refusing_damage,
    replacing_folder,
    write_json,
)

FORMAT_VERSION = 1
MANIFEST = "cspc.json"

_log = logging.getLogger(__name__)


class Sizes(NamedTuple):
    """Enough of each example to plan batches without reading it."""

    tokens: Int[np.ndarray, "examples S"]
    graphs: Int[np.ndarray, "examples 3"]  # Claims, citation edges, sibling edges.

    @classmethod
    def of(cls, examples: Sequence[Example], max_claims: int) -> "Sizes":
        sizes = cls(
            np.zeros((len(examples), 2 + max_claims), np.int16),
            np.zeros((len(examples), 3), np.int32),
        )
        for index, example in enumerate(examples):
            sizes.tokens[index, : len(example.tokens)] = [len(t) for t in example.tokens]
            sizes.graphs[index] = len(example.claim_numbers), *map(len, example.edges)
        return sizes


@dataclasses.dataclass(frozen=True)
class Split:
    examples: Sequence[Example]
    sizes: Sizes
    subclasses: list[tuple[str, ...]]

    def __len__(self) -> int:
        return len(self.subclasses)

    def __getitem__(self, index: int) -> Example:
        return self.examples[int(index)]

    def __iter__(self) -> Iterator[Example]:
        return map(self.__getitem__, range(len(self)))

    @property
    def texts(self) -> Sequence[list[str]]:
        """Each example's texts, read when asked for."""
        return _mapped(self.examples, lambda example: example.texts)


def _mapped(items: Sequence[Any], convert: Callable[[Any], Any]) -> Sequence[Any]:
    return cast(Sequence, grain.MapDataset.source(items).map(convert))


@dataclasses.dataclass(frozen=True)
class Dataset:
    folder: Path
    recipe: dict[str, Any]  # The sources' hashes and the settings: what makes it this dataset.
    account: str
    splits: dict[str, Split]

    @classmethod
    def open(cls, folder: Path) -> "Dataset":
        manifest = read_manifest(folder / MANIFEST, "dataset", FORMAT_VERSION)
        with refusing_damage(folder, "dataset"):
            splits = {}
            for name, records in tfds.builder_from_directory(folder).as_data_source().items():
                with np.load(folder / f"{name}.index.npz") as index:
                    subclasses = [
                        tuple(line.split()) for line in json.loads(index["subclasses"].item())
                    ]
                    splits[name] = Split(
                        _mapped(records, from_record),
                        Sizes(index["tokens"], index["graphs"]),
                        subclasses,
                    )
            return cls(folder, manifest["recipe"], manifest["account"], splits)


def prepare_dataset(
    source: str,
    spec: ExampleSpec,
    home: Path,
    options: ReadOptions,
    workers: int = 0,
    beam_options: str = "",
) -> Dataset:
    """`source` is patent files, or a dataset that was built before."""
    if os.path.exists(Path(source, MANIFEST).expanduser()):
        dataset, settings = Dataset.open(Path(source).expanduser()), _settings(spec)
        if differing := [key for key in settings if dataset.recipe[key] != settings[key]]:
            raise CspcError(
                f"The dataset {source} was built with another {differing[0]} "
                f"({dataset.recipe[differing[0]]}). Use its settings, or give the patent files."
            )
        return dataset
    sources, passed_over = find_sources(source)
    for path in passed_over:
        _log.warning("Not read, being of another kind: %s", path)
    recipe = _settings(spec) | {
        "sources": source_digests(sources),
        "columns": dict(options.columns),
    }
    name = hashlib.sha256(json.dumps([FORMAT_VERSION, recipe]).encode()).hexdigest()[:16]
    home.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(home / f".{name}.lock"):  # Other trials wait, then share the result.
        if not (home / name).exists():
            _build(home / name, sources, spec, recipe, options, workers, beam_options)
    return Dataset.open(home / name)


def _settings(spec: ExampleSpec) -> dict[str, Any]:
    maker = open_maker(spec)
    encoders = {"encoder": maker.encoder, "selector": maker.selector}
    return {
        "max_claims": spec.max_claims,
        "max_tokens": maker.encoder.max_tokens,
        "selection": spec.selection,
        "frozen": spec.with_vectors,
    } | {role: [e.fingerprint, e.vocabulary_fingerprint, e.prefix] for role, e in encoders.items()}


def _build(
    folder: Path,
    sources: Sequence[SourceFile],
    spec: ExampleSpec,
    recipe: dict[str, Any],
    options: ReadOptions,
    workers: int,
    beam_options: str,
) -> None:
    with replacing_folder(folder) as scratch, tempfile.TemporaryDirectory(dir=scratch) as temporary:
        work = Path(temporary).absolute()
        shards = write_shards(sources, options, work, workers or os.cpu_count() or 1)
        with tqdm(desc="Building", total=shards.sizes.total(), unit="patent", mininterval=1) as bar:
            builder = ClaimGraphs(shards, spec, None if beam_options else bar.update, work)
            built = prepare_quietly(builder, beam_options)
        for file in built.iterdir():
            file.rename(scratch / file.name)
        for name, records in tfds.builder_from_directory(scratch).as_data_source().items():
            _write_index(scratch / f"{name}.index.npz", records, spec.max_claims)
        manifest = {
            "format_version": FORMAT_VERSION,
            "recipe": recipe,
            "account": str(shards.tally),
        }
        write_json(scratch / MANIFEST, manifest)


def _write_index(path: Path, records: Sequence[Any], max_claims: int) -> None:
    sizes, subclasses = [], []
    for index in range(len(records)):
        example = from_record(records[index])
        sizes.append(Sizes.of([example], max_claims))
        subclasses.append(" ".join(subclasses_of(example.ipc)))
    tokens, graphs = map(np.concatenate, zip(*sizes, strict=True))
    np.savez_compressed(
        path, tokens=tokens, graphs=graphs, subclasses=json.dumps(subclasses).encode()
    )
