"""DeepPatent (Li et al., 2018): convolutions over the words of title and abstract."""

from typing import Any

from ml_collections import ConfigDict

from cspc_jax.configs.baselines import word_config


def get_config(preset: str = "") -> ConfigDict:
    return word_config("deep_patent", preset, rate=3e-3, claims=False)


def get_baseline() -> Any:
    from cspc_jax.baselines.deep_patent import DeepPatent

    return DeepPatent.baseline
