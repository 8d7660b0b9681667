"""The gate that weighs a patent's parts (equations 6 to 8)."""

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Bool, Float


class Gate(nnx.Module):
    def __init__(self, parts: int, width: int, learned: bool):
        self.learned = learned
        if learned:
            self.kernel = nnx.Param(jnp.zeros((parts, width)))
            self.bias = nnx.Param(jnp.zeros(parts))

    def __call__(
        self, parts: Float[Array, "B parts D"], present: Bool[Array, "B parts"]
    ) -> Float[Array, "B D"]:
        logits = (parts * self.kernel[...]).sum(-1) + self.bias[...] if self.learned else 0.0
        weights = jax.nn.softmax(jnp.where(present, logits, -1e9)) * present
        return (weights[..., None] * parts).sum(1)
