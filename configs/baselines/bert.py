"""Flat BERT: the encoder and a linear head. With :paper, the paper's BERT-for-patents.

It is our own network with its parts switched off, so it needs no `get_baseline`.
"""

from ml_collections import ConfigDict

from cspc_jax.configs.baselines import flat_config


def get_config(preset: str = "") -> ConfigDict:
    config = flat_config("bert", preset)
    if preset == "frozen":
        config.train.head_learning_rate = 3e-3
    return config
