"""The coding tree's height."""

from typing import Any

from cspc_jax.configs.sweeps import Rows, paper_table

_ROWS: Rows = {
    "Height 2": ({"model.tree_height": 2}, [30.77, 13.56, 17.43, 32.05, 20.66, 22.81]),
    "Height 3": ({"model.tree_height": 3}, [46.85, 18.34, 24.44, 46.39, 29.09, 32.59]),
    "Height 4": ({"model.tree_height": 4}, [36.19, 14.68, 19.28, 36.45, 22.78, 25.55]),
}


def get_sweep(preset: str = "") -> dict[str, Any]:
    return paper_table("Table 4: tree height", _ROWS, "Height 3", preset)
