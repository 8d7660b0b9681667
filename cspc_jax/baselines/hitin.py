"""HiTIN: the text's vector is copied to the coding tree's leaves, and summed on its way up."""

from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array, Float

from cspc_jax.models.dropout import Key, dropout
from cspc_jax.models.network import Graphs, Network, NetworkConfig, Outputs, linear_head
from cspc_jax.training.fitting import fit_and_score
from cspc_jax.training.inputs import Inputs
from cspc_jax.training.model import Model
from cspc_jax.training.verdict import Scores


class Mlp(nnx.Module):
    """With layer norm for HiTIN's batch norm, so that batch mates can't change a score."""

    def __init__(self, width: int, *, rngs: nnx.Rngs):
        self.linears = nnx.List([nnx.Linear(width, width, rngs=rngs) for _ in range(2)])
        self.norms = nnx.List([nnx.LayerNorm(width, rngs=rngs) for _ in range(2)])

    def __call__(self, x: Float[Array, "N B H"]) -> Float[Array, "N B H"]:
        for linear, norm in zip(self.linears, self.norms, strict=True):
            x = jax.nn.relu(norm(linear(x)))
        return x


class Hitin(Network):
    def __init__(self, inputs: Inputs):
        rngs, hidden = nnx.Rngs(inputs.config.train.seed), inputs.config.baseline.hidden
        leaves, labels = len(inputs.scheme.nodes), len(inputs.scheme.subclasses)
        width, self.parents = inputs.maker.encoder.width, inputs.parents
        config = NetworkConfig(**inputs.config.model)
        super().__init__(config, jnp.zeros((leaves, width)), labels, self.parents, rngs=rngs)
        self.projection = nnx.Linear(width, hidden, rngs=rngs)
        self.copies = nnx.Param(jnp.ones((leaves, 1)))
        self.leaves = nnx.Param(jax.random.normal(rngs.params(), (leaves, hidden)))
        self.mlps = nnx.List([Mlp(hidden, rngs=rngs) for _ in self.parents])
        # One layer over all levels side by side is the sum of a layer for each.
        self.classifier = linear_head((1 + len(self.mlps)) * hidden, labels, rngs)

    def __call__(
        self, texts: Float[Array, "S D"], graphs: Graphs, key: Key | None = None
    ) -> Outputs:
        patents = self.fuse(texts, graphs)
        nodes = self.copies[...][:, None] * self.projection(patents) + self.leaves[...][:, None]
        levels = [nodes.mean(0)]
        for mlp, parents in zip(self.mlps, self.parents, strict=True):
            nodes = mlp(jax.ops.segment_sum(nodes, np.array(parents), max(parents) + 1))
            levels.append(nodes.mean(0))
        features = dropout(jnp.concatenate(levels, axis=1), self.config.dropout, key)
        return Outputs(self.classifier(features[None]), patents)


def hitin(inputs: Inputs, workdir: Path) -> Scores | None:
    model = Model(inputs.maker.encoder.bert, Hitin(inputs), inputs.config)
    return fit_and_score(inputs, workdir, model)
