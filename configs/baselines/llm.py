"""A language model behind an OpenAI-compatible endpoint. CSPC_LLM_KEY holds its key, if any."""

from typing import Any

from ml_collections import ConfigDict

from cspc_jax.configs.baselines import baseline_config


def get_config(preset: str = "") -> ConfigDict:
    return baseline_config(
        "llm",
        preset,
        endpoint="http://127.0.0.1:8000/v1",
        model="Qwen/Qwen1.5-7B-Chat",
        characters=6000,
        answer_tokens=32,
        requests=4,
    )


def get_baseline() -> Any:
    from cspc_jax.baselines.llm import llm

    return llm
