"""One config per baseline. Each takes the presets of `cspc.py`, so that it reads the same data."""

from ml_collections import ConfigDict

from cspc_jax.configs import cspc


def baseline_config(name: str, preset: str, **settings: object) -> ConfigDict:
    """`settings` become the `baseline` section. The encoder only selects claims and embeds."""
    config = cspc.get_config(preset)
    config.name = f"{name}-{preset}".strip("-")
    config.encoder.frozen = True
    with config.unlocked():
        config.baseline = settings
    return config.lock()


def word_config(name: str, preset: str, rate: float, claims: bool = True) -> ConfigDict:
    words, width, epochs = (128, 96, 6) if preset in ("frozen", "tiny") else (512, 256, 12)
    config = baseline_config(
        name, preset, words=words, claims=claims, word_width=width, hidden=width
    )
    config.model.dropout = 0.2
    config.loss.name = "bce"
    config.train.update(epochs=epochs, batch_size=32, learning_rate=rate, head_learning_rate=rate)
    return config


def flat_config(name: str, preset: str, **settings: object) -> ConfigDict:
    """The encoder's vectors of title, abstract and claims, averaged: no graph and no gate."""
    config = baseline_config(name, preset, **settings)
    config.encoder.frozen = cspc.get_config(preset).encoder.frozen
    config.model.update(claims="mean", gate=False, head="linear")
    config.loss.name = "bce"
    return config
