"""How the tree's levels are combined and supervised."""

from typing import Any

from cspc_jax.configs.sweeps import Rows, paper_table

_ROWS: Rows = {
    "SUM": ({"model.aggregation": "SUM"}, [36.81, 14.58, 19.27, 37.55, 23.73, 25.93]),
    "AVG": ({"model.aggregation": "AVG"}, [39.76, 15.27, 20.25, 39.74, 24.34, 26.95]),
    "ALL": ({"model.aggregation": "ALL"}, [46.85, 18.34, 24.44, 46.39, 29.09, 32.59]),
}


def get_sweep(preset: str = "") -> dict[str, Any]:
    return paper_table("Table 8: aggregation", _ROWS, "ALL", preset)
