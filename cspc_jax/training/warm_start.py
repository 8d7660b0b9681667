"""A run that starts from an exported model: its encoder, its network and its word model."""

import dataclasses
from pathlib import Path

import numpy as np
from flax import nnx

from cspc_jax.classifier.model import TrainedModel
from cspc_jax.classifier.ready import ENGLISH_HEAD
from cspc_jax.classifier.storage.loading import load_model, model_folder
from cspc_jax.classifier.storage.saving import MANIFEST
from cspc_jax.config_schema import Settings
from cspc_jax.errors import CspcError
from cspc_jax.labels.scheme import Scheme
from cspc_jax.models.heads.labels import LabelHead
from cspc_jax.models.network import Network, own_file
from cspc_jax.models.weights import Weights, weights_of, with_weights
from cspc_jax.storage.hub import local_or_hub
from cspc_jax.storage.manifests import file_digest

# A label tree of another shape, or more dropout, leaves the weights their meaning.
_FREE_KEYS = {"dropout", "tree", "label_scale"}


@dataclasses.dataclass(frozen=True)
class Start:
    model: TrainedModel
    folder: Path

    @classmethod
    def of(cls, settings: Settings) -> "Start | None":
        if not (name := settings.train.start_from):
            return None
        folder = ENGLISH_HEAD if name == "ready" else model_folder(local_or_hub(name))
        own = own_file(settings.model.head)
        is_own_code = own and any(x.read_bytes() == own.read_bytes() for x in folder.glob("*.py"))
        model = load_model(folder, trust_code=bool(is_own_code))
        theirs, ours = map(dataclasses.asdict, (model.network_settings, settings.model))
        free = _FREE_KEYS | ({"head"} if is_own_code else set())
        if keys := [key for key in ours if ours[key] != theirs[key] and key not in free]:
            flags = " ".join(f"--config.model.{key}={theirs[key]}" for key in keys)
            raise CspcError(f"{name} has another network than this config. Give {flags}")
        return cls(model, folder)

    @property
    def digest(self) -> str:
        return file_digest(self.folder / MANIFEST)

    def with_its_encoder(self, settings: Settings) -> Settings:
        pinned = self.model.pinned_encoder
        name = pinned.name_of_copy if pinned and not pinned.updates else str(self.folder.absolute())
        return dataclasses.replace(
            settings, encoder=dataclasses.replace(settings.encoder, name=name)
        )

    def pass_on(self, network: Network, scheme: Scheme) -> None:
        """A label that both models have keeps its weights. A new one starts as in any run."""
        old, weights = self.model.scheme, weights_of(network)
        for name, theirs in _label_by_label(self.model.network).items():
            if name not in weights:
                continue
            ours, axis = np.array(weights[name]), -1 if name.endswith("kernel") else 0
            sizes = (theirs.shape[axis], ours.shape[axis]) if ours.ndim else ()
            by_label = (
                (len(old.labels), len(scheme.labels)),
                (len(old.nodes), len(scheme.nodes)),
            )
            if not name.startswith("patent_encoder.") and sizes in by_label:
                places = {symbol: place for place, symbol in enumerate(old.nodes[: sizes[0]])}
                for place, symbol in enumerate(scheme.nodes[: sizes[1]]):
                    if symbol in places:
                        np.moveaxis(ours, axis, 0)[place] = theirs.take(places[symbol], axis)
                weights[name] = ours
            elif ours.shape == theirs.shape:
                weights[name] = theirs
        nnx.update(network, nnx.state(with_weights(lambda: nnx.clone(network), weights)))


def _label_by_label(network: Network) -> Weights:
    """Its weights, but with what a label has from its ancestors folded into its own vector."""
    weights = weights_of(network)
    if isinstance(head := getattr(network, "head", None), LabelHead):
        weights = {name: x for name, x in weights.items() if not name.startswith("head.offsets")}
        weights["head.vectors"] = np.asarray(head.label_vectors())
    return weights
