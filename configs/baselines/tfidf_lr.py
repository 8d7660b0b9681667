"""TF-IDF of title, abstract and claims, with one logistic regression per label."""

from typing import Any

from ml_collections import ConfigDict

from cspc_jax.configs.baselines import baseline_config


def get_config(preset: str = "") -> ConfigDict:
    return baseline_config("tfidf_lr", preset, terms=30_000, c=10.0, balanced=True)


def get_baseline() -> Any:
    from cspc_jax.baselines.tfidf_lr import tfidf_lr

    return tfidf_lr
