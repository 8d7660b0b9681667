"""The five ablations of the paper's table 3, on the frozen encoder."""

from typing import Any


def get_sweep() -> dict[str, Any]:
    return {
        "config": "cspc:frozen",
        "variants": {
            "CSPC-LA": {},
            "w/o Method": {"data.selection": "first"},
            "w/o Graph": {"model.claims": "mean"},
            "w/o gate": {"model.gate": False},
            "r/p IPC tree": {"model.tree": "ipc"},
            "r/p Cross": {"model.cross": False},
        },
        "seeds": [0, 1, 2],
    }
