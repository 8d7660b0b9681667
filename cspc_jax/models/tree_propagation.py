"""The patent vector's way up the label tree (equations 10 to 13)."""

import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Float

from cspc_jax.labels.aggregation import Parents
from cspc_jax.models.operations import segment_mean


class TreePropagation(nnx.Module):
    """The equations are linear, so a node's vector is a part of its own, the same for all patents,
    plus a part of the patent's, the same for all nodes of a level. Each is computed once.
    """

    def __init__(
        self, leaves: Float[Array, "N D"], parents: Parents, cross: bool, *, rngs: nnx.Rngs
    ):
        width = leaves.shape[1]
        self.parents = parents
        self.leaves = nnx.Param(leaves)
        self.levels = nnx.List(
            [
                nnx.Linear(2 * width if cross or level == 0 else width, width, rngs=rngs)
                for level in range(len(parents))
            ]
        )

    def __call__(self, patents: Float[Array, "B D"]) -> Float[Array, "levels B D"]:
        width = patents.shape[1]
        of_nodes, of_patents, summaries = self.leaves[...], jnp.zeros_like(patents), []
        for linear, parents in zip(self.levels, self.parents, strict=True):
            from_node, from_patent = linear.kernel[:width], linear.kernel[width:]
            of_nodes = segment_mean(of_nodes, jnp.array(parents), max(parents) + 1)
            of_nodes = linear(jnp.pad(of_nodes, [(0, 0), (0, len(from_patent))]))
            of_patents = of_patents @ from_node
            if len(from_patent):
                of_patents += patents @ from_patent
            summaries.append(of_nodes.mean(0) + of_patents)
        return jnp.stack(summaries)
