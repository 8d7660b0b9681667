"""A BiLSTM over the first words of title, abstract and claims."""

from typing import Any

from ml_collections import ConfigDict

from cspc_jax.configs.baselines import word_config


def get_config(preset: str = "") -> ConfigDict:
    return word_config("bilstm", preset, rate=3e-3)


def get_baseline() -> Any:
    from cspc_jax.baselines.bilstm import BiLstm

    return BiLstm.baseline
