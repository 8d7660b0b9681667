"""A bidirectional LSTM, averaged over time."""

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Bool, Float

from cspc_jax.baselines.word_network import WordNetwork, masked_mean
from cspc_jax.models.dropout import Key, dropout
from cspc_jax.models.output_layer import OutputLayer
from cspc_jax.training.baseline import BaselineInputs

Memory = tuple[Float[Array, "B H"], Float[Array, "B H"]]


class Lstm(nnx.Module):
    def __init__(self, width: int, hidden: int, reverse: bool, *, rngs: nnx.Rngs):
        self.reverse = reverse
        self.from_input = nnx.Linear(width, 4 * hidden, rngs=rngs)
        self.from_state = nnx.Linear(hidden, 4 * hidden, use_bias=False, rngs=rngs)

    def __call__(self, x: Float[Array, "B L D"], real: Bool[Array, "B L"]) -> Float[Array, "B L H"]:
        kernel = self.from_state.kernel[...]

        def step(memory: Memory, word: Memory) -> tuple[Memory, Float[Array, "B H"]]:
            (cell, state), (gates, is_real) = memory, word
            admit, keep, show, news = jnp.split(gates + state @ kernel, 4, axis=1)
            cell = jax.nn.sigmoid(keep + 1) * cell + jax.nn.sigmoid(admit) * jnp.tanh(news)
            cell *= is_real[:, None]  # Read backward, a text starts where its padding ends.
            state = jax.nn.sigmoid(show) * jnp.tanh(cell)
            return (cell, state), state

        zeros = jnp.zeros((len(x), len(kernel)))
        words = self.from_input(x.swapaxes(0, 1)), real.T
        return jax.lax.scan(step, (zeros, zeros), words, reverse=self.reverse)[1].swapaxes(0, 1)


class BothWays(nnx.Module):
    def __init__(self, width: int, hidden: int, *, rngs: nnx.Rngs):
        self.ways = nnx.List([Lstm(width, hidden, reverse, rngs=rngs) for reverse in (False, True)])

    def __call__(
        self, x: Float[Array, "B L D"], real: Bool[Array, "B L"]
    ) -> Float[Array, "B L 2*H"]:
        return jnp.concatenate([way(x, real) for way in self.ways], axis=-1)


class BiLstm(WordNetwork):
    def __init__(self, inputs: BaselineInputs):
        super().__init__(inputs)
        word_width, hidden = inputs.size("word_width"), inputs.size("hidden")
        rngs = nnx.Rngs(inputs.settings.train.seed)
        self.lstm = BothWays(word_width, hidden, rngs=rngs)
        self.norm = nnx.LayerNorm(2 * hidden, rngs=rngs)
        self.classifier = OutputLayer(2 * hidden, len(inputs.scheme.subclasses), rngs=rngs)

    def __call__(
        self, words: Float[Array, "B L D"], real: Bool[Array, "B L"], key: Key | None
    ) -> Float[Array, "B C"]:
        text = self.norm(masked_mean(self.lstm(words, real), real))
        return self.classifier(dropout(text, self.dropout, key))
