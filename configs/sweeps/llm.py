"""The language model of table 2. Give --config.baseline.endpoint and --config.baseline.model."""

from typing import Any

from cspc_jax.configs.sweeps import Rows, paper_table

_ROWS: Rows = {
    "LLM": ({"config": "baselines/llm"}, [45.91, 19.81, 24.89, 41.14, 27.53, 30.69]),
}


def get_sweep(preset: str = "") -> dict[str, Any]:
    return paper_table("Table 2: a language model", _ROWS, "LLM", preset) | {"seeds": [0]}
