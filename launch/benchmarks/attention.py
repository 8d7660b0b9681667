"""The encoder's attention in bfloat16 against XLA's in float32, on packed rows. Prints JSON."""

import json
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from cspc_jax.devices.hosts import describe_devices
from cspc_jax.models.attention import attend, has_tensor_cores


def compare_attention(rows: int, length: int, heads: int = 16, width: int = 64) -> dict[str, Any]:
    """Each error is the norm of the difference over the norm of the reference."""
    rng = np.random.default_rng(0)
    owners = np.cumsum(rng.random((rows, length)) < 1 / 64, axis=1)  # Texts of about 64 tokens.
    mask = jnp.asarray(owners[:, :, None] == owners[:, None, :])[:, None]
    qkv = jnp.asarray(rng.normal(size=(rows, length, 3, heads, width)), jnp.bfloat16)
    cotangent = jnp.asarray(rng.normal(size=(rows, length, heads, width)), jnp.bfloat16)

    def ours(qkv: Float[Array, "R L 3 H d"]) -> Float[Array, "R L H d"]:
        return attend(qkv, mask, None)

    def reference(qkv: Float[Array, "R L 3 H d"]) -> Float[Array, "R L H d"]:
        with jax.default_matmul_precision("highest"):
            query, key, value = jnp.unstack(qkv, axis=2)
            return jax.nn.dot_product_attention(query, key, value, mask=mask, implementation="xla")

    def both_ways(
        function: Callable, x: Float[Array, "R L 3 H d"]
    ) -> list[Float[np.ndarray, "..."]]:
        output, backward = jax.vjp(jax.jit(function), x)
        [gradient] = backward(cotangent.astype(output.dtype))
        return [np.asarray(each, np.float32) for each in (output, gradient)]

    pairs = zip(both_ways(ours, qkv), both_ways(reference, qkv.astype(jnp.float32)), strict=True)
    forward, backward = (float(np.linalg.norm(a - b) / np.linalg.norm(b)) for a, b in pairs)
    return {
        "cudnn": "cudnn" in jax.jit(ours).lower(qkv).as_text(),
        "forward": forward,
        "backward": backward,
    }


if __name__ == "__main__":
    on_cpu = jax.default_backend() == "cpu"
    rows = 2 if on_cpu else 37
    # Rows are sometimes lengthened to a multiple of 8, which is no multiple of cuDNN's tiles.
    shapes = {f"{rows} × {length}": compare_attention(rows, length) for length in (256, 296)}
    device = {"devices": describe_devices(), "on_cpu": on_cpu, "tensor_cores": has_tensor_cores()}
    print(json.dumps(device | {"shapes": shapes}))
