"""TMM's heads (Pujari et al.): a small network of its own for each category."""

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Float

from cspc_jax.models.dropout import Key, dropout, split_key

_HIDDEN, _DROPOUT = 50, 0.25


class CategoryHeads(nnx.Module):
    def __init__(self, width: int, categories: int, *, rngs: nnx.Rngs):
        init = nnx.initializers.glorot_uniform(batch_axis=0)
        shapes = [(width, _HIDDEN), (_HIDDEN, _HIDDEN), (_HIDDEN, 2)]
        self.kernels = nnx.List([nnx.Param(init(rngs.params(), (categories, *s))) for s in shapes])
        self.biases = nnx.List([nnx.Param(jnp.zeros((categories, 1, out))) for _, out in shapes])

    def __call__(self, x: Float[Array, "B D"], key: Key | None) -> Float[Array, "B C"]:
        """Logits: a two-way softmax is the sigmoid of its inputs' difference."""
        for layer, layer_key in enumerate(split_key(key, 2)):
            x = jax.nn.relu(x @ self.kernels[layer][...] + self.biases[layer][...])
            x = dropout(x, _DROPOUT, layer_key)
        x = x @ self.kernels[2][...] + self.biases[2][...]
        return (x[..., 0] - x[..., 1]).T
