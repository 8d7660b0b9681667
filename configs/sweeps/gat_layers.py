"""The depth of the GAT stacks, without the label tree."""

from typing import Any

from cspc_jax.configs.sweeps import Rows, paper_table

_ROWS: Rows = {
    "1 layer": (
        {"model.head": "linear", "model.gat_layers": 1},
        [45.68, 15.7, 21.77, 42.09, 24.79, 28.34],
    ),
    "2 layers": (
        {"model.head": "linear", "model.gat_layers": 2},
        [45.51, 15.58, 21.59, 41.34, 24.51, 28.03],
    ),
    "3 layers": (
        {"model.head": "linear", "model.gat_layers": 3},
        [45.13, 17.2, 23.1, 43.25, 26.41, 29.33],
    ),
}


def get_sweep(preset: str = "") -> dict[str, Any]:
    return paper_table("Table 7: GAT layers", _ROWS, "3 layers", preset)
