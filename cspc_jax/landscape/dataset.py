"""Labelled rows as a TFDS dataset, in the splits of the paper's protocol."""

import contextlib
import functools
import io
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow_datasets as tfds

from cspc_jax.data.builder import reporting_full_disk
from cspc_jax.errors import CspcError
from cspc_jax.landscape.corpus import Labelled

_TEXTS = ("id", "family", "title", "abstract", "description")
_LISTS = ("claims", "ipc", "cpc")


class Landscape(tfds.core.ShardBasedBuilder):
    """Patents with the categories of a landscape study."""

    VERSION = tfds.core.Version("1.0.0")

    def __init__(self, splits: Mapping[str, Labelled], folder: Path):
        self._splits = splits
        super().__init__(data_dir=folder, file_format="array_record")

    def _info(self) -> tfds.core.DatasetInfo:
        names = next(iter(self._splits.values())).categories
        features = {name: tfds.features.Text() for name in _TEXTS}
        features |= {name: tfds.features.Sequence(tfds.features.Text()) for name in _LISTS}
        features["labels"] = tfds.features.Sequence(tfds.features.ClassLabel(names=names))
        return tfds.core.DatasetInfo(
            builder=self, features=tfds.features.FeaturesDict(features), disable_shuffling=True
        )

    def _shard_iterators_per_split(self, dl_manager: Any) -> dict[str, list[Callable]]:
        return {name: [functools.partial(_records, rows)] for name, rows in self._splits.items()}


def _records(rows: Labelled) -> Iterator[tuple[int, dict[str, Any]]]:
    for index, patent in enumerate(rows.patents):
        record = {name: getattr(patent, name, "") for name in (*_TEXTS, *_LISTS)}
        claims, labels = [claim.text for claim in patent.claims], np.flatnonzero(rows.truth[index])
        yield index, record | {"family": rows.families[index], "claims": claims, "labels": labels}


def build_dataset(rows: Labelled, splits: Mapping[str, np.ndarray], folder: Path) -> Path:
    named = {
        n.replace("-split", "").replace("split-", "fold"): rows.take(r) for n, r in splits.items()
    }
    builder = Landscape(named, folder.absolute())
    if builder.is_prepared():
        raise CspcError(f"{builder.data_dir} exists already. Remove it, or choose another --out.")
    # Standard output is for results.
    with reporting_full_disk(folder), contextlib.redirect_stdout(io.StringIO()):
        config = tfds.download.DownloadConfig(try_download_gcs=False)
        builder.download_and_prepare(download_config=config)
    return Path(builder.data_dir)
