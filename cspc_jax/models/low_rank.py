"""Low-rank fine-tuning (LoRA; Hu and others, 2021): a kernel W becomes W + s · downᵀ · up."""

import functools
from typing import TypeVar

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Float

from cspc_jax.models.operations import exact_in
from cspc_jax.models.weights import Frozen, Weights, weights_of, with_weights

Module = TypeVar("Module", bound=nnx.Module)
_Kept = tuple[
    Float[Array, "T in"], Float[Array, "in out"], Float[Array, "r in"], Float[Array, "r out"]
]

_ALPHA = 32  # s is this over the rank, so that one learning rate suits every rank.


class LowRankLinear(nnx.Module):
    learning_rate_group = "low_rank"

    def __init__(self, linear: nnx.Linear, rank: int, *, rngs: nnx.Rngs):
        inputs, outputs = linear.kernel.shape
        self.kernel, self.bias, self.dtype = linear.kernel, linear.bias, linear.dtype
        bound = inputs**-0.5
        self.down = nnx.Param(rngs.params.uniform((rank, inputs), minval=-bound, maxval=bound))
        self.up = nnx.Param(jnp.zeros((rank, outputs)))

    def __call__(self, x: Float[Array, "T in"]) -> Float[Array, "T out"]:
        dtype, scale = self.dtype or x.dtype, _ALPHA / len(self.up)
        y = _product(x.astype(dtype), self.kernel[...], self.down[...], scale * self.up[...])
        return y if self.bias is None else y + self.bias[...].astype(dtype)


@jax.custom_vjp
def _product(
    x: Float[Array, "T in"],
    kernel: Float[Array, "in out"],
    down: Float[Array, "r in"],
    up: Float[Array, "r out"],
) -> Float[Array, "T out"]:
    """Adding the update to the kernel costs less than adding its output to every token's. But the
    gradient must not be taken through that sum, or it would cost as much as the whole kernel's.
    """
    return _forward(x, kernel, down, up)[0]


def _forward(
    x: Float[Array, "T in"],
    kernel: Float[Array, "in out"],
    down: Float[Array, "r in"],
    up: Float[Array, "r out"],
) -> tuple[Float[Array, "T out"], _Kept]:
    with exact_in(x.dtype):
        merged = (kernel + down.T @ up).astype(x.dtype)
        return x @ merged, (x, merged, down, up)


def _backward(
    kept: _Kept, d_y: Float[Array, "T out"]
) -> tuple[Float[Array, "T in"], None, Float[Array, "r in"], Float[Array, "r out"]]:
    x, merged, down, up = kept
    over_tokens = functools.partial(jnp.einsum, "tr,tw->rw", preferred_element_type=down.dtype)
    with exact_in(x.dtype):  # This is traced after the encoder's own block has ended.
        narrow, d_narrow = x @ down.T.astype(x.dtype), d_y @ up.T.astype(x.dtype)
        return d_y @ merged.T, None, over_tokens(d_narrow, x), over_tokens(narrow, d_y)


_product.defvjp(_forward, _backward)


def with_low_rank(module: Module, rank: int, rngs: nnx.Rngs) -> Module:
    """A frozen copy, whose linear layers have updates that start at zero."""
    graph, state = nnx.split(module)
    copy = nnx.merge(graph, nnx.map_state(lambda _, weight: Frozen(weight.get_value()), state))
    for _, parent in list(nnx.iter_modules(copy)):
        for name, child in list(nnx.iter_children(parent)):
            if isinstance(child, nnx.Linear):
                setattr(parent, str(name), LowRankLinear(child, rank, rngs=rngs))
    return copy


def updates_of(module: nnx.Module) -> Weights:
    return {name: x for name, x in weights_of(module).items() if name.endswith((".down", ".up"))}


def merged(module: Module, updates: Weights) -> Module:
    """A copy of a plain module, with `updates` added to its kernels."""
    weights = weights_of(module)
    for layer in {name.rpartition(".")[0] for name in updates}:
        down, up = updates[f"{layer}.down"], updates[f"{layer}.up"]
        weights[f"{layer}.kernel"] = weights[f"{layer}.kernel"] + down.T @ (_ALPHA / len(up) * up)
    return with_weights(lambda: nnx.clone(module), weights)
