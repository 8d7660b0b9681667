"""All that needs the accelerators: a network's weights, and its outputs for every split."""

import dataclasses
from pathlib import Path

import jax.numpy as jnp
import numpy as np
import safetensors
import safetensors.numpy
from flax import nnx
from jaxtyping import Float

from cspc_jax.errors import CspcError
from cspc_jax.inference.blend import Evidence
from cspc_jax.models.network import Network, NetworkConfig
from cspc_jax.models.weights import weights_of, with_weights
from cspc_jax.storage import refusing_damage, replacing_file
from cspc_jax.training.inputs import Inputs
from cspc_jax.training.model import Model

FORMAT_VERSION = 1
FILE = "trained.safetensors"


@dataclasses.dataclass(frozen=True)
class TrainedNetwork:
    model: Model
    evidence: dict[str, Evidence]
    initial_label_vectors: Float[np.ndarray, "C D"]

    def save(self, workdir: Path) -> None:
        arrays = {f"weights/{name}": x for name, x in weights_of(self.model).items()}
        for split, evidence in self.evidence.items():
            arrays |= {f"logits/{split}": evidence.logits, f"vectors/{split}": evidence.vectors}
        arrays["initial_label_vectors"] = np.ascontiguousarray(self.initial_label_vectors)
        with replacing_file(workdir / FILE) as scratch:
            metadata = {"format_version": str(FORMAT_VERSION)}
            scratch.write_bytes(safetensors.numpy.save(arrays, metadata))

    @classmethod
    def load(cls, workdir: Path, inputs: Inputs) -> "TrainedNetwork":
        path = workdir / FILE
        with refusing_damage(path, "network"), safetensors.safe_open(path, "numpy") as file:
            if int(file.metadata()["format_version"]) > FORMAT_VERSION:
                raise CspcError(f"{path} is of a later release. Upgrade cspc-jax.")

            def under(prefix: str) -> dict[str, np.ndarray]:
                names = [name for name in file.keys() if name.startswith(prefix)]  # noqa: SIM118
                return {name.removeprefix(prefix): file.get_tensor(name) for name in names}

            def build() -> Model:
                nodes = jnp.zeros((len(inputs.scheme.nodes), inputs.maker.encoder.width))
                config, labels = NetworkConfig(**inputs.config.model), len(inputs.scheme.subclasses)
                network = Network(config, nodes, labels, inputs.parents, rngs=nnx.Rngs(0))
                return Model(inputs.maker.encoder.bert, network, inputs.config)

            logits, splits = under("logits/"), inputs.dataset.splits
            evidence = {
                name: Evidence(logits[name], vectors, splits[name].texts if name in splits else [])
                for name, vectors in under("vectors/").items()
            }
            model = with_weights(build, under("weights/"))
            return cls(model, evidence, file.get_tensor("initial_label_vectors"))
