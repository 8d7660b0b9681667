"""A stack of graph attention layers over claims (equations 2 to 4)."""

import jax
import jax.numpy as jnp
import jraph
from flax import nnx
from jaxtyping import Array, ArrayLike, Float, Int


class GatLayer(nnx.Module):
    def __init__(self, width: int, heads: int, start_at_zero: bool, *, rngs: nnx.Rngs):
        init = nnx.initializers.zeros if start_at_zero else nnx.initializers.lecun_normal()
        self.projection = nnx.Linear(width, width, use_bias=False, kernel_init=init, rngs=rngs)
        attention = jax.random.normal(rngs.params(), (2, heads, width // heads))
        self.attention = nnx.Param(attention * (width // heads) ** -0.5)
        self.norm = nnx.LayerNorm(width, rngs=rngs)

    def __call__(
        self, nodes: Float[Array, "N D"], edges: Int[ArrayLike, "E 2"]
    ) -> Float[Array, "N D"]:
        senders, receivers = jnp.asarray(edges).T
        projected = self.projection(nodes).reshape(len(nodes), *self.attention.shape[1:])
        # An edge's logit is a sum of two per-node terms, so wide vectors are gathered only once.
        as_sender, as_receiver = (
            (projected * a).sum(-1, keepdims=True) for a in self.attention[...]
        )
        logits = jax.nn.leaky_relu(as_sender[senders] + as_receiver[receivers], 0.2)
        gat = jraph.GAT(
            attention_query_fn=lambda _: projected,
            attention_logit_fn=lambda _sent, _received, edge_logits: edge_logits,
            node_update_fn=lambda heads: jax.nn.elu(heads).reshape(nodes.shape),
        )
        sizes = jnp.array([len(nodes)]), jnp.array([len(senders)])
        graph = jraph.GraphsTuple(nodes, logits, receivers, senders, None, *sizes)
        return self.norm(gat(graph).nodes + nodes)


class GatStack(nnx.Module):
    def __init__(self, width: int, heads: int, depth: int, start_at_zero: bool, *, rngs: nnx.Rngs):
        self.layers = nnx.List(
            [GatLayer(width, heads, start_at_zero, rngs=rngs) for _ in range(depth)]
        )

    def __call__(
        self, nodes: Float[Array, "N D"], edges: Int[ArrayLike, "E 2"]
    ) -> Float[Array, "N D"]:
        for layer in self.layers:
            nodes = layer(nodes, edges)
        return nodes
