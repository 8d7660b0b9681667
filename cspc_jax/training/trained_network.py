"""All that needs the accelerators: a network's weights, and its features of every split."""

import dataclasses
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from jaxtyping import Float

from cspc_jax.chunks import chunks
from cspc_jax.classifier.parts.blend import NetworkFeatures
from cspc_jax.config_schema import Settings
from cspc_jax.data.loading import Data
from cspc_jax.errors import CspcError
from cspc_jax.labels.space import LabelSpace
from cspc_jax.models.heads import Head, LabelNodes
from cspc_jax.models.weights import weights_of, with_weights
from cspc_jax.storage.atomic import replacing_file
from cspc_jax.storage.manifests import refusing_damage
from cspc_jax.storage.spilling import SpilledRows
from cspc_jax.training.model import Model, build_model

FORMAT_VERSION = 1
_ROWS_AT_ONCE = 1024


def label_vectors(model: Model) -> Float[np.ndarray, "C D"]:
    """Empty if its head has none."""
    head = getattr(model.network, "head", None)
    vectors = head.label_vectors() if isinstance(head, Head) else None
    return np.array(np.zeros((0, 0)) if vectors is None else vectors, np.float16)


@dataclasses.dataclass(frozen=True)
class TrainedNetwork:
    model: Model
    features: dict[str, NetworkFeatures]
    initial_label_vectors: Float[np.ndarray, "C D"]

    def has_features_of(self, data: Data, names: Collection[str]) -> bool:
        splits = ((name, x) for name, x in data.dataset.splits.items() if name in names)
        return all(
            x in self.features and len(self.features[x].vectors) == len(n) for x, n in splits
        )

    def save(self, path: Path) -> None:
        arrays = {f"weights/{name}": x for name, x in weights_of(self.model).items()}
        for split, features in self.features.items():
            arrays |= {f"logits/{split}": features.logits, f"vectors/{split}": features.vectors}
        arrays["initial_label_vectors"] = np.ascontiguousarray(self.initial_label_vectors)
        with replacing_file(path) as scratch:
            metadata = {"format_version": str(FORMAT_VERSION)}
            try:
                safetensors.numpy.save_file(arrays, scratch, metadata)
            except safetensors.SafetensorError as error:
                raise CspcError(f"{path} could not be written: {error}") from error

    @classmethod
    def load(
        cls, path: Path, settings: Settings, data: Data, labels: LabelSpace
    ) -> "TrainedNetwork":
        encoder, splits = data.preprocessor.encoder, data.dataset.splits
        with refusing_damage(path, "network"), safetensors.safe_open(path, "numpy") as file:
            if int(file.metadata()["format_version"]) > FORMAT_VERSION:
                raise CspcError(f"{path} is of a later release. Upgrade cspc-jax.")

            def under(prefix: str) -> list[str]:
                names = file.keys()
                return [name.removeprefix(prefix) for name in names if name.startswith(prefix)]

            def build() -> Model:
                nodes = LabelNodes.blank(labels.scheme, labels.parents, encoder.width)
                return build_model(settings, encoder.transformer, nodes)

            features = {
                name: NetworkFeatures(
                    _spilled(file.get_slice(f"logits/{name}")),
                    _spilled(file.get_slice(f"vectors/{name}")),
                    splits[name].examples if name in splits else [],
                    len(labels.scheme.main_groups),
                )
                for name in under("vectors/")
            }
            weights = {name: file.get_tensor(f"weights/{name}") for name in under("weights/")}
            model = with_weights(build, weights)
            return cls(model, features, file.get_tensor("initial_label_vectors"))


def _spilled(stored: Any) -> Float[np.ndarray, "rows W"]:
    """From a matrix in a safetensors file."""
    count, width = stored.get_shape()
    rows = SpilledRows(count)
    for places in chunks(range(count if width else 0), _ROWS_AT_ONCE):
        rows.write(np.array(places), stored[places[0] : places[-1] + 1])
    return rows.finished()
