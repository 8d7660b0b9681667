"""Dropout from a hash of each element's index.

XLA fuses the hash into the operations around it. JAX's generators write their bits to memory
first, which took a quarter of a small encoder's step on a CPU.
"""

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Float, UInt32

Key = UInt32[Array, ""]


def fold(key: UInt32[ArrayLike, ""], data: ArrayLike) -> UInt32[Array, "..."]:
    """Bits that look independent for each pair of key and data."""
    x = jnp.asarray(data).astype(jnp.uint32) * np.uint32(0x9E3779B9) + key
    x = (x ^ (x >> 16)) * np.uint32(0x7FEB352D) ^ key
    x = (x ^ (x >> 15)) * np.uint32(0x846CA68B)
    return x ^ (x >> 16)


def split_key(key: Key | None, count: int) -> list[Key | None]:
    """No key means no dropout, all the way down."""
    return [None if key is None else fold(key, index + 1) for index in range(count)]


def dropout(x: Float[Array, "..."], rate: float, key: Key | None) -> Float[Array, "..."]:
    if key is None or rate == 0:
        return x
    bits = fold(key, jnp.arange(x.size, dtype=jnp.uint32).reshape(x.shape))
    return jnp.where(bits >= np.uint32(rate * 2**32), x * (1 / (1 - rate)), 0)
