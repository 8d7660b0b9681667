"""The pmap step and the replicated state, for any module with `loss(batch, key)` and `infer`."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx
from jaxtyping import Array, Bool, Float, Int, PyTree

from cspc_jax.models.dropout import fold

_DEVICES = "devices"


class State(NamedTuple):
    parameters: nnx.State
    optimizer: optax.OptState
    step: Int[Array, ""]


class StepReport(NamedTuple):
    loss: Float[Array, ""]
    gradient_norm: Float[Array, ""]
    stop: Bool[Array, ""]  # Whether any host asked to stop. All hosts learn it at the same step.


def replicate(tree: PyTree) -> PyTree:
    """A copy on each local device, along a new leading axis."""
    devices = jax.local_devices()
    sharding = jax.NamedSharding(jax.sharding.Mesh(np.array(devices), _DEVICES), jax.P(_DEVICES))
    return jax.tree.map(
        lambda x: jax.make_array_from_single_device_arrays(
            (len(devices), *np.shape(x)),
            sharding,
            [jax.device_put(np.array(x)[None], device) for device in devices],
        ),
        tree,
    )


def to_host(tree: PyTree) -> PyTree:
    """One replica, copied: the next step overwrites the device's buffers."""
    return jax.tree.map(lambda x: np.array(x.addressable_data(0)).reshape(x.shape[1:]), tree)


class Trainer:
    """Batches have the leading axes (local devices, accumulation)."""

    def __init__(self, model: nnx.Module, optimizer: optax.GradientTransformation, seed: int):
        self._graph: nnx.GraphDef[Any]
        self._graph, parameters = nnx.split(model)
        self._optimizer, self._seed = optimizer, seed
        moments = jax.jit(optimizer.init)(parameters)
        self.state: State = replicate(State(parameters, moments, jnp.int32(0)))
        self._update = jax.pmap(self._pure_update, _DEVICES, donate_argnums=0)
        self._apply = jax.pmap(self._pure_apply, _DEVICES)

    def update(self, batch: PyTree, stop: bool = False) -> StepReport:
        """Start one step and return at once. `to_host` waits for the report."""
        stops = np.full(jax.local_device_count(), stop)
        self.state, report = self._update(self.state, batch, stops)
        return report

    def apply(self, batch: PyTree) -> PyTree:
        """The module's `infer` on every device of every host, gathered along a leading axis."""
        return self._apply(self.state.parameters, batch)

    def model(self) -> Any:
        return nnx.merge(self._graph, jax.tree.map(jnp.asarray, to_host(self.state.parameters)))

    def _pure_update(
        self, state: State, batch: PyTree, stop: Bool[Array, ""]
    ) -> tuple[State, StepReport]:
        key = fold(fold(np.uint32(self._seed % 2**32), 1), state.step)
        accumulation = len(jax.tree.leaves(batch)[0])

        def gradient(share: int | Int[Array, ""]) -> tuple[Float[Array, ""], nnx.State]:
            share_key = fold(key, jax.lax.axis_index(_DEVICES) * accumulation + share)
            part = jax.tree.map(lambda x: x[share], batch)
            loss = jax.value_and_grad(lambda p: nnx.merge(self._graph, p).loss(part, share_key))
            return loss(state.parameters)

        if accumulation == 1:
            total = gradient(0)
        else:
            zeros = jnp.float32(0), optax.tree.zeros_like(state.parameters)
            total = jax.lax.fori_loop(
                0,
                accumulation,
                lambda share, so_far: optax.tree.add(so_far, gradient(share)),
                zeros,
            )
        loss, gradients = jax.lax.psum(total, _DEVICES) if jax.device_count() > 1 else total
        updates, optimizer = self._optimizer.update(gradients, state.optimizer, state.parameters)
        parameters: Any = optax.apply_updates(state.parameters, updates)
        stop = jax.lax.psum(stop.astype(jnp.int32), _DEVICES) > 0
        report = StepReport(loss, optax.tree.norm(gradients), stop)
        return State(parameters, optimizer, state.step + 1), report

    def _pure_apply(self, parameters: nnx.State, batch: PyTree) -> PyTree:
        outputs = nnx.merge(self._graph, parameters).infer(jax.tree.map(lambda x: x[0], batch))
        return jax.lax.all_gather(outputs, _DEVICES)
