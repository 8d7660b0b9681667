"""A module's parameters as a flat dictionary of arrays, and back."""

from collections.abc import Callable, Mapping
from typing import TypeVar

import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Shaped

from cspc_jax.errors import CspcError

Weights = Mapping[str, Shaped[np.ndarray, "..."]]
Module = TypeVar("Module", bound=nnx.Module)


def _variables(state: nnx.State) -> dict[str, nnx.Variable]:
    return {".".join(map(str, path)): value for path, value in nnx.to_flat_state(state)}


def weights_of(module: nnx.Module) -> dict[str, Shaped[np.ndarray, "..."]]:
    return {
        name: np.asarray(variable.get_value(), order="C")
        for name, variable in _variables(nnx.state(module)).items()
    }


def with_weights(build: Callable[[], Module], weights: Weights) -> Module:
    """Build a module without initialising it, and account for every tensor on both sides."""
    graph, state = nnx.split(nnx.eval_shape(build))
    variables = _variables(state)
    faults = [f"{name} is unexpected" for name in weights.keys() - variables.keys()]
    for name, variable in variables.items():
        shape = variable.get_value().shape
        if name not in weights:
            faults.append(f"{name} is missing")
        elif weights[name].shape != shape:
            faults.append(f"{name} has shape {weights[name].shape}, not {shape}")
        else:
            variable.set_value(jnp.asarray(weights[name], variable.get_value().dtype))
    if faults:
        raise CspcError(f"The weights don't fit the architecture: {'; '.join(sorted(faults))}.")
    return nnx.merge(graph, state)
