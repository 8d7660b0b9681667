"""What the trainer optimises: the encoder, unless it is frozen, and the network on top of it."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array, Float, Int
from ml_collections import ConfigDict

from cspc_jax.data.feed import Batch
from cspc_jax.devices.sharding import DEVICES, sum_and_scatter
from cspc_jax.models.bert import Bert, PackedTokens
from cspc_jax.models.dropout import Key, fold, split_key
from cspc_jax.models.losses import binary_cross_entropy, focal_dice, spread_softmax
from cspc_jax.models.network import Network, NetworkConfig, Outputs
from cspc_jax.training.inputs import Inputs


class Model(nnx.Module):
    def __init__(self, encoder: Bert, network: Network, config: ConfigDict):
        self.encoder = None if config.encoder.frozen else nnx.clone(encoder)
        self.network = network
        self.dropout, self.remat = config.encoder.dropout, config.encoder.remat
        self.loss_name = config.loss.name
        self.focal = config.loss.focal_alpha, config.loss.focal_gamma

    @classmethod
    def initial(cls, inputs: Inputs) -> "Model":
        network = Network(
            NetworkConfig(**inputs.config.model),
            jnp.asarray(inputs.node_vectors()),
            len(inputs.scheme.subclasses),
            inputs.parents,
            rngs=nnx.Rngs(inputs.config.train.seed),
        )
        return cls(inputs.maker.encoder.bert, network, inputs.config)

    def __call__(self, batch: Batch, key: Key | None = None) -> Outputs:
        encoder_key, network_key = split_key(key, 2)
        texts: Any = batch.texts
        if self.encoder is not None and isinstance(texts, PackedTokens):
            texts = self._encode(self.encoder, texts, batch.graphs.text_count, encoder_key)
        return self.network(jnp.asarray(texts), batch.graphs, network_key)

    def _encode(
        self, encoder: Bert, passes: PackedTokens, texts: int, key: Key | None
    ) -> Float[Array, "S D"]:
        """Encode this device's rows, and return the vectors of this device's patents' texts."""
        all_texts = texts * jax.lax.axis_size(DEVICES)

        def encode(index: int | Int[Array, ""], key: Key | None) -> Float[Array, "all_texts D"]:
            rows = jax.tree.map(lambda x: jnp.asarray(x)[index], passes)
            return encoder(rows, all_texts, key, self.dropout, self.remat)

        # Keeps no activations: the backward pass makes them again, one pass at a time.
        @jax.checkpoint
        def add_pass(index: Int[Array, ""], total: Float[Array, "all_texts D"]) -> Array:
            return total + encode(index, None if key is None else fold(key, index))

        if len(passes.ids) == 1:
            vectors = encode(0, key)
        else:
            zeros = jnp.zeros((all_texts, encoder.config.width))
            vectors = jax.lax.fori_loop(0, len(passes.ids), add_pass, zeros)
        return sum_and_scatter(vectors, vectors.dtype)  # A text is in one row; the rest add zeros.

    def infer(
        self, batch: Batch
    ) -> tuple[Int[np.ndarray, " B"], Float[Array, "B C"], Float[Array, "B D"]]:
        outputs = self(batch)
        return batch.indices, outputs.logits[0], outputs.patents

    def loss(self, batch: Batch, key: Key) -> Float[Array, ""]:
        """This share's part of the step's loss. The weights of a whole step make it a mean."""
        logits, targets = self(batch, key).logits, jnp.asarray(batch.targets)
        if self.loss_name == "softmax":
            return spread_softmax(logits, targets) @ batch.weights
        if self.loss_name == "bce":
            return binary_cross_entropy(logits, targets) @ batch.weights
        return focal_dice(logits, targets, *self.focal) @ batch.weights
