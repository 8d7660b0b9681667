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
        attended = jraph.GAT(self._project, self._logits, self._join_heads)(graph)
        return graph._replace(nodes=self.norm(attended.nodes + graph.nodes))

    def _project(self, nodes: Float[Array, "N D"]) -> Float[Array, "N H d"]:
        return self.projection(nodes).reshape(len(nodes), *self.attention.shape[1:])

    def _logits(
        self, senders: Float[Array, "E H d"], receivers: Float[Array, "E H d"], _edges: None
    ) -> Float[Array, "E H 1"]:
        of_sender, of_receiver = self.attention[...]
        logits = (senders * of_sender + receivers * of_receiver).sum(-1, keepdims=True)
        return jax.nn.leaky_relu(logits, 0.2)

    def _join_heads(self, heads: Float[Array, "N H d"]) -> Float[Array, "N D"]:
        return jax.nn.elu(heads).reshape(len(heads), -1)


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
