"""CSPC-LA without one part at a time."""

from typing import Any

from cspc_jax.configs.sweeps import Rows, paper_table

_ROWS: Rows = {
    "CSPC-LA": ({}, [46.85, 18.34, 24.44, 46.39, 29.09, 32.59]),
    "w/o Method": ({"data.selection": "first"}, [38.3, 14.13, 18.96]),
    "w/o Graph": ({"model.claims": "mean"}, [42.98, 15.32, 20.56]),
    "w/o gate": ({"model.gate": False}, [41.01, 15.25, 20.42]),
    "r/p IPC tree": ({"model.tree": "ipc"}, [35.16, 12.13, 16.35]),
    "r/p Cross": ({"model.cross": False}, [38.32, 13.55, 18.2]),
}


def get_sweep(preset: str = "") -> dict[str, Any]:
    return paper_table("Table 3: ablations", _ROWS, "CSPC-LA", preset)
