"""AdamW with a learning rate each for the encoder, the classification head and the rest."""

from typing import Any

import jax
import jax.numpy as jnp
import optax
from ml_collections import ConfigDict

from cspc_jax.devices.sharding import global_norm


def make_optimizer(settings: ConfigDict, steps: int) -> optax.GradientTransformation:
    warmup = settings.warmup * steps

    def adamw(peak: float) -> optax.GradientTransformation:
        def schedule(step: Any) -> Any:
            rise = jnp.minimum(1, (step + 1) / (warmup + 1))
            fall = (steps - step) / (steps - warmup) if settings.schedule == "linear" else 1
            return peak * jnp.minimum(rise, fall)

        return optax.adamw(schedule, weight_decay=settings.weight_decay, mask=_matrices)

    rates = {
        "encoder": settings.encoder_learning_rate,
        "classifier": settings.head_learning_rate,
        "rest": settings.learning_rate,
    }
    return optax.chain(
        _clip(settings.clip_norm) if settings.clip_norm else optax.identity(),
        optax.partition({group: adamw(rate) for group, rate in rates.items()}, _groups),
    )


def _clip(limit: float) -> optax.GradientTransformation:
    """Optax's own would see only one device's slices."""

    def clip(gradients: Any, _: Any) -> Any:
        norm = global_norm(gradients)
        return jax.tree.map(lambda x: jnp.where(norm < limit, x, x / norm * limit), gradients)

    return optax.stateless(clip)


def _matrices(parameters: Any) -> Any:
    return jax.tree.map(lambda parameter: parameter.ndim > 1, parameters)


def _groups(parameters: Any) -> Any:
    def group(path: Any, _: Any) -> str:
        names = jax.tree_util.keystr(path, simple=True, separator=" ").split()
        return next((name for name in names if name in ("encoder", "classifier")), "rest")

    return jax.tree.map_with_path(group, parameters)
