"""HiTIN (Zhu et al., 2023): the text's vector sent up the coding tree."""

from typing import Any

from ml_collections import ConfigDict

from cspc_jax.configs.baselines import flat_config


def get_config(preset: str = "") -> ConfigDict:
    config = flat_config("hitin", preset, hidden=128)
    if preset == "frozen":
        config.train.update(learning_rate=1e-3, head_learning_rate=3e-3)
    return config


def get_baseline() -> Any:
    from cspc_jax.baselines.hitin import hitin

    return hitin
