"""HARNN (Huang et al., 2019): a BiLSTM with label attention at each level."""

from typing import Any

from ml_collections import ConfigDict

from cspc_jax.configs.baselines import word_config


def get_config(preset: str = "") -> ConfigDict:
    return word_config("harnn", preset, rate=3e-3)


def get_baseline() -> Any:
    from cspc_jax.baselines.harnn import Harnn

    return Harnn.baseline
