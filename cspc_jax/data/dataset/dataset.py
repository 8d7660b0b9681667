"""A built dataset, read by index. See docs/formats.md."""

import dataclasses
import functools
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow_datasets as tfds
from jaxtyping import Int, UInt64

from cspc_jax.data.dataset.records import from_record
from cspc_jax.data.examples import Example
from cspc_jax.data.sizes import Sizes
from cspc_jax.files.sources import DATASET_MANIFEST
from cspc_jax.patents.symbols import SCHEMES
from cspc_jax.storage.manifests import read_manifest, refusing_damage

FORMAT_VERSION = 2
HELD_OUT_TWINS = "held_out_twins.npy"


@dataclasses.dataclass(frozen=True)
class Split:
    examples: Sequence[Example]
    sizes: Sizes
    subclasses: list[tuple[str, ...]]
    origins: Int[np.ndarray, " examples"]  # Each example's source, by its place in data.source.

    def __len__(self) -> int:
        return len(self.subclasses)

    def __getitem__(self, index: int) -> Example:
        return self.examples[int(index)]

    def __iter__(self) -> Iterator[Example]:
        return map(self.__getitem__, range(len(self)))

    def codes(self, scheme: str) -> list[tuple[str, ...]]:
        """Each example's whole codes."""
        return self._codes[scheme]

    @functools.cached_property
    def _codes(self) -> dict[str, list[tuple[str, ...]]]:
        codes: dict[str, list[tuple[str, ...]]] = {scheme: [] for scheme in SCHEMES}
        for example in self:
            for scheme in SCHEMES:
                codes[scheme].append(_shared(example.codes(scheme)))
        return codes

    @property
    def texts(self) -> Sequence[list[str]]:
        """Each example's texts, read when asked for."""
        return Mapped(self.examples, lambda example: example.texts)


class Mapped(Sequence[Any]):
    """Grain's own map measures every element, which takes as long as decoding it."""

    def __init__(self, items: Sequence[Any], convert: Callable[[Any], Any]):
        self._items, self._convert = items, convert

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: Any) -> Any:
        return self._convert(self._items[range(len(self))[index]])


@dataclasses.dataclass(frozen=True)
class Dataset:
    folder: Path
    format_version: int
    recipe: dict[str, Any]  # The sources' hashes and the settings: what makes it this dataset.
    input_summary: str  # What was read, and what was skipped.
    splits: dict[str, Split]

    def held_out_twins(self) -> UInt64[np.ndarray, " keys"]:
        """Hashes that include the patents' families, which no record holds. Not all have them."""
        path = self.folder / HELD_OUT_TWINS
        return np.unique(np.load(path)) if path.exists() else np.zeros(0, np.uint64)

    @classmethod
    def open(cls, folder: Path) -> "Dataset":
        manifest = read_manifest(folder / DATASET_MANIFEST, "dataset", FORMAT_VERSION)
        with refusing_damage(folder, "dataset"):
            splits = {}
            sources = tfds.builder_from_directory(folder).as_data_source(
                deserialize_method=tfds.decode.DeserializeMethod.RAW_BYTES
            )
            for name, records in sources.items():
                with np.load(folder / f"{name}.index.npz") as index:
                    lines = json.loads(index["subclasses"].item())
                    subclasses = [_shared(line.split()) for line in lines]
                    splits[name] = Split(
                        Mapped(records, from_record),
                        Sizes(index["tokens"], index["graphs"]),
                        subclasses,
                        index.get("origins", np.zeros(len(subclasses), int)),
                    )
            version, recipe = manifest["format_version"], _upgrade(manifest["recipe"])
            return cls(folder, version, recipe, manifest["account"], splits)


def _shared(symbols: Iterable[str]) -> tuple[str, ...]:
    """Millions of patents have a few thousand symbols among them."""
    return tuple(map(sys.intern, symbols))


def _upgrade(recipe: dict[str, Any]) -> dict[str, Any]:
    """Format 1 has one source, the IPC's labels, and no tokens that mark sections."""
    splitting = {"scheme": "ipc", "editions": None} | recipe.get("splitting", {})
    implied = {"origins": [0], "section_tokens": {}, "lower_case": False}
    return implied | recipe | {"splitting": splitting}
