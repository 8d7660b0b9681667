"""Labelled rows as a TFDS dataset, in the splits of the paper's protocol."""

import contextlib
import functools
import io
import shutil
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow_datasets as tfds
from jaxtyping import Int

from cspc_jax.data.dataset.builder import reporting_full_disk
from cspc_jax.landscape.labels.labelled import Labelled
from cspc_jax.storage.outputs import Output

_TEXTS = ("id", "family", "title", "abstract", "description")
_LISTS = ("claims", "ipc", "cpc")


class LandscapeBuilder(tfds.core.ShardBasedBuilder):
    """Patents with the categories of a landscape study."""

    name = "landscape"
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


def _version_in(output: Output) -> Output:
    return output / LandscapeBuilder.name / str(LandscapeBuilder.VERSION)


def check_target(output: Output) -> None:
    _version_in(output).check_folder()


def build_dataset(
    rows: Labelled, splits: Mapping[str, Int[np.ndarray, " rows"]], output: Output
) -> Path:
    named = {
        n.replace("-split", "").replace("split-", "fold"): rows.take(r) for n, r in splits.items()
    }
    target = _version_in(output)
    # Standard output is for results.
    with (
        target.folder() as scratch,
        reporting_full_disk(output.path),
        contextlib.redirect_stdout(io.StringIO()),
    ):
        builder = LandscapeBuilder(named, scratch)
        config = tfds.download.DownloadConfig(try_download_gcs=False)
        builder.download_and_prepare(download_config=config)
        for file in Path(builder.data_dir).iterdir():
            file.rename(scratch / file.name)
        for folder in filter(Path.is_dir, list(scratch.iterdir())):
            shutil.rmtree(folder)
    return target.path.absolute()
