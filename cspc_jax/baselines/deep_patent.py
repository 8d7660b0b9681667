"""DeepPatent: parallel convolutions over word vectors, and their maximum over time."""

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Bool, Float

from cspc_jax.baselines.word_network import WordNetwork
from cspc_jax.models.dropout import Key, dropout
from cspc_jax.models.output_layer import OutputLayer
from cspc_jax.training.baseline import BaselineInputs

_WINDOWS = (3, 4, 5)


class DeepPatent(WordNetwork):
    def __init__(self, inputs: BaselineInputs):
        super().__init__(inputs)
        word_width, hidden = inputs.size("word_width"), inputs.size("hidden")
        rngs = nnx.Rngs(inputs.settings.train.seed)
        self.convolutions = nnx.List(
            [nnx.Conv(word_width, hidden, size, rngs=rngs) for size in _WINDOWS]
        )
        width = len(_WINDOWS) * hidden
        self.norm = nnx.LayerNorm(width, rngs=rngs)
        self.classifier = OutputLayer(width, len(inputs.scheme.subclasses), rngs=rngs)

    def __call__(
        self, words: Float[Array, "B L D"], real: Bool[Array, "B L"], key: Key | None
    ) -> Float[Array, "B C"]:
        peaks = [(jax.nn.relu(c(words)) * real[..., None]).max(1) for c in self.convolutions]
        return self.classifier(dropout(self.norm(jnp.concatenate(peaks, 1)), self.dropout, key))
