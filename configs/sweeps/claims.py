"""Claims per patent, without the label tree."""

from typing import Any

from cspc_jax.configs.sweeps import Rows, paper_table

_ROWS: Rows = {
    "5 claims": (
        {"model.head": "linear", "data.max_claims": 5},
        [41.18, 14.76, 19.76, 38.82, 24.23, 26.41],
    ),
    "10 claims": (
        {"model.head": "linear", "data.max_claims": 10},
        [43.2, 15.64, 21.14, 41.68, 24.27, 27.66],
    ),
    "15 claims": (
        {"model.head": "linear", "data.max_claims": 15},
        [45.13, 17.2, 23.01, 43.25, 26.41, 29.33],
    ),
}


def get_sweep(preset: str = "") -> dict[str, Any]:
    return paper_table("Table 5: claims per patent", _ROWS, "15 claims", preset)
