"""PatentSBERTa (Bekamiri et al., 2024): a vote of the nearest patents by claims."""

from typing import Any

from ml_collections import ConfigDict

from cspc_jax.configs.baselines import baseline_config


def get_config(preset: str = "") -> ConfigDict:
    return baseline_config("patent_sberta", preset, voters=10)


def get_baseline() -> Any:
    from cspc_jax.baselines.patent_sberta import patent_sberta

    return patent_sberta
