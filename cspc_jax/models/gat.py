"""A stack of graph attention layers over claims (equations 2 to 4)."""

import jax
import jax.numpy as jnp
import jraph
from flax import nnx
from jaxtyping import Array, ArrayLike, Float, Int

from cspc_jax.errors import CspcError


class GatLayer(nnx.Module):
    def __init__(self, width: int, heads: int, start_at_zero: bool, *, rngs: nnx.Rngs):
        init = nnx.initializers.zeros if start_at_zero else nnx.initializers.lecun_normal()
        if width % heads:
            raise CspcError(f"model.gat_heads must divide the encoder's width, {width}.")
        self.projection = nnx.Linear(width, width, use_bias=False, kernel_init=init, rngs=rngs)
        attention = jax.random.normal(rngs.params(), (2, heads, width // heads))
        self.attention = nnx.Param(attention * (width // heads) ** -0.5)
        self.norm = nnx.LayerNorm(width, rngs=rngs)

    def __call__(self, graph: jraph.GraphsTuple) -> jraph.GraphsTuple:
        """A logit's two terms are computed for each node. `jraph.GAT` does it for each edge,
        which doubles a frozen step on a CPU.
        """
        nodes, senders, receivers = graph.nodes, graph.senders, graph.receivers
        heads = self.projection(nodes).reshape(len(nodes), *self.attention.shape[1:])
        as_sender, as_receiver = jnp.einsum("nhd,rhd->rnh", heads, self.attention[...])
        logits = jax.nn.leaky_relu(as_sender[senders] + as_receiver[receivers], 0.2)
        weights = jraph.segment_softmax(logits, receivers, len(nodes))
        attended = jraph.segment_sum(weights[..., None] * heads[senders], receivers, len(nodes))
        return graph._replace(nodes=self.norm(jax.nn.elu(attended).reshape(nodes.shape) + nodes))


class GatStack(nnx.Module):
    def __init__(self, width: int, heads: int, depth: int, start_at_zero: bool, *, rngs: nnx.Rngs):
        self.layers = nnx.List(
            [GatLayer(width, heads, start_at_zero, rngs=rngs) for _ in range(depth)]
        )

    def __call__(
        self, nodes: Float[Array, "N D"], edges: Int[ArrayLike, "E 2"]
    ) -> Float[Array, "N D"]:
        senders, receivers = jnp.asarray(edges).T
        graph = jraph.GraphsTuple(
            nodes=nodes,
            edges=None,
            senders=senders,
            receivers=receivers,
            globals=None,
            n_node=jnp.array([len(nodes)]),
            n_edge=jnp.array([len(senders)]),
        )
        for layer in self.layers:
            graph = layer(graph)
        return graph.nodes
