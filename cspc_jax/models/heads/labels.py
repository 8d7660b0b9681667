"""Scores as cosines between a patent and label vectors that start from the scheme's text."""

import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array, Float

from cspc_jax.config_schema import ModelSettings
from cspc_jax.models.dropout import Key
from cspc_jax.models.heads import Head, LabelNodes
from cspc_jax.models.operations import unit


class LabelHead(Head):
    """A label's vector is its own plus an offset for each of its ancestors in the label tree.
    Rare labels so learn from their siblings' patents.
    """

    needs_text_space = True

    def __init__(self, labels: LabelNodes, settings: ModelSettings, *, rngs: nnx.Rngs):
        count, width = labels.count, labels.width
        self.parents = labels.parents[:-1]  # The root's offset would move all alike.
        self.scale = settings.label_scale
        self.vectors = nnx.Param(unit(labels.vectors[:count]))
        self.offsets = nnx.List([nnx.Param(jnp.zeros((max(p) + 1, width))) for p in self.parents])
        self.bias = nnx.Param(jnp.zeros(count))

    def label_vectors(self) -> Float[Array, "C D"]:
        vectors, ancestors = self.vectors[...], np.arange(self.bias.shape[0])
        for offsets, parents in zip(self.offsets, self.parents, strict=True):
            ancestors = np.array(parents)[ancestors]
            vectors += offsets[ancestors]
        return unit(vectors)

    def __call__(self, patents: Float[Array, "B D"], key: Key | None) -> Float[Array, "B C"]:
        return self.scale * unit(patents) @ self.label_vectors().T + self.bias[...]
