"""The data of a run: its dataset, and the preprocessor that made it."""

import dataclasses
import logging
from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from cspc_jax.config_schema import DataSettings, EncoderSettings
from cspc_jax.data.builder import PreprocessorSpec, open_preprocessor
from cspc_jax.data.dataset import Dataset, Split
from cspc_jax.data.examples import Preprocessor
from cspc_jax.data.preparing import prepare_dataset
from cspc_jax.data.splitting import Splitting
from cspc_jax.errors import CspcError
from cspc_jax.files.sources import Source

_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class Data:
    dataset: Dataset
    preprocessor: Preprocessor
    train_weights: Float[np.ndarray, " examples"]
    is_old_run: bool = False

    @property
    def train(self) -> Split:
        return self.dataset.splits["train"]

    @property
    def held_out(self) -> dict[str, Split]:
        splits = self.dataset.splits
        return {name: splits[name] for name in ("validation", "test") if name in splits}

    @property
    def truths(self) -> dict[str, list[tuple[str, ...]]]:
        return {name: split.subclasses for name, split in self.dataset.splits.items()}


def load_data(
    source: Source,
    labels: Sequence[str] | None,
    data: DataSettings,
    encoder: EncoderSettings,
    is_old_run: bool = False,
) -> Data:
    """An old run keeps the splits and tokens with which it began."""
    origins = [file.origin for file in source.files]
    if source.dataset:
        origins = Dataset.open(source.dataset).recipe.get("origins", [0])
    weights = _source_weights(data.weights, 1 + max(origins, default=0))
    spec = PreprocessorSpec.of(data, encoder, marks_sections=not is_old_run)
    dataset = prepare_dataset(
        source, labels, spec, data, Splitting.of(data, keeps_twins=not is_old_run)
    )
    sizes = ", ".join(f"{name} {len(split)}" for name, split in dataset.splits.items())
    _log.info("%s\nDataset: %s (%s)", dataset.input_summary, dataset.folder, sizes)
    return Data(
        dataset, open_preprocessor(spec), weights[dataset.splits["train"].origins], is_old_run
    )


def _source_weights(given: Sequence[float], sources: int) -> Float[np.ndarray, " sources"]:
    if given and len(given) != sources:
        raise CspcError(
            f"data.weights needs a number for each source between the commas of data.source: "
            f"{sources}, not {len(given)}."
        )
    return np.array(given or [1] * sources, np.float32)
