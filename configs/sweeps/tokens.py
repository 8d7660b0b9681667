"""Tokens per text, without the label tree. The paper's 38.76 stands as it is printed."""

from typing import Any

from cspc_jax.configs.sweeps import Rows, paper_table

_ROWS: Rows = {
    "64 tokens": (
        {"model.head": "linear", "data.max_tokens": 64},
        [41.18, 14.76, 19.76, 38.82, 24.23, 38.76],
    ),
    "128 tokens": (
        {"model.head": "linear", "data.max_tokens": 128},
        [45.77, 16.03, 21.72, 43.28, 26.4, 29.49],
    ),
    "256 tokens": (
        {"model.head": "linear", "data.max_tokens": 256},
        [45.13, 17.2, 23.1, 43.25, 26.41, 29.33],
    ),
}


def get_sweep(preset: str = "") -> dict[str, Any]:
    return paper_table("Table 6: tokens per text", _ROWS, "256 tokens", preset)
