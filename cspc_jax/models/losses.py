"""Each patent's loss, from its logits and its targets."""

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array, Float

from cspc_jax.config_schema import LossSettings


def patent_losses(
    settings: LossSettings,
    logits: Float[Array, "V B C"],
    targets: Float[Array, "B C"],
    main_groups: int = 0,
) -> Float[Array, " B"]:
    """Over the subclasses, plus over the main groups where the patent's codes go that deep."""
    first = targets.shape[-1] - main_groups
    losses = _losses(settings, logits[..., :first], targets[:, :first])
    if not main_groups:
        return losses
    deeper = _losses(settings, logits[..., first:], targets[:, first:])
    return losses + deeper * targets[:, first:].any(1)


def _losses(
    settings: LossSettings, logits: Float[Array, "V B C"], targets: Float[Array, "B C"]
) -> Float[Array, " B"]:
    if settings.name == "focal_dice":
        return focal_dice(logits, targets, settings.focal_alpha, settings.focal_gamma)
    return {"softmax": spread_softmax, "bce": binary_cross_entropy}[settings.name](logits, targets)


def focal_dice(
    logits: Float[Array, "V B C"], targets: Float[Array, "B C"], alpha: float, gamma: float
) -> Float[Array, " B"]:
    """Equations 16 to 20. The first output is the global one; any others are the levels'.

    Equation 17 as printed has no term for negative labels; this is the usual two-sided form.
    """
    truth = jnp.broadcast_to(targets > 0, logits.shape).astype(logits.dtype)
    focal = optax.sigmoid_focal_loss(logits, truth, alpha=alpha, gamma=gamma).sum(-1)
    scores = jax.nn.sigmoid(logits)
    dice = 1 - 2 * (scores * truth).sum(-1) / (scores.sum(-1) + truth.sum(-1) + 1e-9)
    losses = focal + dice
    return losses[0] + losses[1:].mean(0) if len(losses) > 1 else losses[0]


def binary_cross_entropy(
    logits: Float[Array, "V B C"], targets: Float[Array, "B C"]
) -> Float[Array, " B"]:
    return optax.sigmoid_binary_cross_entropy(logits, targets).sum(-1).mean(0)


def spread_softmax(
    logits: Float[Array, "V B C"], targets: Float[Array, "B C"]
) -> Float[Array, " B"]:
    """Cross-entropy against one unit of probability, spread evenly over the true labels."""
    shares = targets / jnp.maximum(targets.sum(-1, keepdims=True), 1e-9)
    return -(jax.nn.log_softmax(logits) * shares).sum(-1).mean(0)
