"""The TFDS builder: shards of patents in, shards of padded claim graphs out. No TensorFlow."""

import contextlib
import dataclasses
import errno
import functools
import io
import itertools
import os
import shlex
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import tensorflow_datasets as tfds
from tensorflow_datasets.core.utils import gcs_utils

from cspc_jax.data.examples import ExampleMaker
from cspc_jax.data.hub import EncoderSpec
from cspc_jax.data.records import record_features, to_record
from cspc_jax.errors import CspcError
from cspc_jax.patents.splits import Shards, read_shard

gcs_utils._is_gcs_disabled = True  # TFDS has no public switch for its look-ups on Google Cloud.

_PATENTS_AT_ONCE = 64  # A kill loses at most this much embedding.


@dataclasses.dataclass(frozen=True)
class ExampleSpec:
    """How patents become examples, in a form that can travel to a Beam worker."""

    encoder: EncoderSpec
    selector: EncoderSpec
    max_claims: int
    selection: str
    with_vectors: bool


@functools.lru_cache(maxsize=1)
def open_maker(spec: ExampleSpec) -> ExampleMaker:
    encoder = spec.encoder.open()
    selector = encoder if spec.selector == spec.encoder else spec.selector.open()
    return ExampleMaker(encoder, selector, spec.max_claims, spec.selection)


class ClaimGraphs(tfds.core.ShardBasedBuilder):
    """Patents as padded claim graphs, labelled with IPC subclasses."""

    VERSION = tfds.core.Version("1.0.0")

    def __init__(
        self, shards: Shards, spec: ExampleSpec, advance: Callable[[int], Any] | None, folder: Path
    ):
        self._shards, self._spec, self._advance = shards, spec, advance
        super().__init__(data_dir=folder, file_format="array_record")

    def _info(self) -> tfds.core.DatasetInfo:
        spec, encoder = self._spec, open_maker(self._spec).encoder
        width = encoder.width if spec.with_vectors else None
        return tfds.core.DatasetInfo(
            builder=self,
            description=f"{self.__doc__} Tokens are those of {Path(spec.encoder.name).name}.",
            features=record_features(
                self._shards.subclasses, spec.max_claims, encoder.max_tokens, width
            ),
            disable_shuffling=True,
        )

    def _shard_iterators_per_split(self, dl_manager: Any) -> dict[str, list[Callable]]:
        return {
            split: [functools.partial(_records, file, self._spec, self._advance) for file in files]
            for split, files in self._shards.files.items()
        }


def prepare_quietly(builder: tfds.core.DatasetBuilder, beam_options: str = "") -> Path:
    """Build on this machine, or on Beam where its options are given. Returns the folder."""
    config = tfds.download.DownloadConfig(try_download_gcs=False)
    if beam_options:
        try:
            from apache_beam.options.pipeline_options import PipelineOptions
        except ImportError:
            raise CspcError("data.beam needs Apache Beam: install the beam extra.") from None
        config.beam_options = PipelineOptions(shlex.split(beam_options))
        config.beam_runner = config.beam_options.get_all_options()["runner"] or "DirectRunner"
    with contextlib.redirect_stdout(io.StringIO()):  # Standard output is for results.
        try:
            builder.download_and_prepare(download_config=config)
        except RuntimeError as error:  # ArrayRecord's way to report a full disk.
            for code in (errno.ENOSPC, errno.EDQUOT):
                if os.strerror(code) in str(error):
                    raise OSError(code, os.strerror(code), str(builder.data_dir)) from error
            raise
    return Path(builder.data_dir)


def _records(
    shard: Path, spec: ExampleSpec, advance: Callable[[int], Any] | None
) -> Iterator[tuple[str, dict[str, Any]]]:
    maker, patents = open_maker(spec), read_shard(shard)
    while chunk := list(itertools.islice(patents, _PATENTS_AT_ONCE)):
        for example in maker(chunk, embed=spec.with_vectors):
            yield example.id, to_record(example, spec.max_claims, maker.encoder.max_tokens)
        if advance:
            advance(len(chunk))
