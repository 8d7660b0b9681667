"""Run every contestant on one workload, one after the other, and tabulate."""

import json
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks.processes import measure
from cspc_jax.devices.huge_pages import HUGE_PAGES
from cspc_jax.errors import CspcError
from cspc_jax.evaluation.tables import markdown_table

PEERS = ("padded", "unpadded")


def compare(
    options: dict[str, Any], peers: Sequence[str], peer_python: str, predict: bool = True
) -> dict[str, Any]:
    systems = {"cspc-jax": [sys.executable, "ours"]}
    systems |= {f"PyTorch, {kind}": [peer_python, "torch_peers", kind] for kind in peers}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "workload.json")
        path.write_text(json.dumps(options))
        workload = measure(*systems["cspc-jax"], str(path), "prepare")
        if "error" in workload:
            raise CspcError(workload["error"])
        path.write_text(json.dumps(workload))
        rows: list[dict[str, Any]] = []
        for task in [*workload["steps"], *(["predict"] if predict else [])]:
            pages = {} if task == "predict" else HUGE_PAGES  # As in `cspc train`; the peers too.
            for name, command in systems.items():
                print(f"Timing {name}: {task}", file=sys.stderr)
                result = measure(
                    *command, str(path), task, JAX_ENABLE_COMPILATION_CACHE="false", **pages
                )
                rows.append({"system": name} | _row(workload, task, result))
                ours = next(row for row in rows if row["task"] == rows[-1]["task"])
                if "error" not in ours | rows[-1]:
                    rows[-1]["ours_over_this"] = rows[-1]["seconds"] / ours["seconds"]
    about = ("size", "device", "precision", "matmul_ceiling")
    return {key: workload[key] for key in about} | {"rows": rows}


def _row(workload: dict[str, Any], task: str, result: dict[str, Any]) -> dict[str, Any]:
    training = task != "predict"
    row = {"task": f"train, {task} a step" if training else task} | result
    if "error" in result:
        return row
    steps = workload["steps"][task] if training else list(workload["steps"].values())[-1]
    patents = [patent for step in steps for patent in step]
    shape = workload["encoder"]
    per_token = 8 * shape["width"] ** 2 + 4 * shape["width"] * shape["mlp_width"]
    forward = shape["layers"] * sum(
        len(text) * (per_token + 4 * shape["width"] * len(text)) for p in patents for text in p
    )
    flops = forward * (3 if training else 1) / result["seconds"]
    return row | {
        "patents": len(patents),
        "patents_per_second": len(patents) / result["seconds"],
        "useful_flops": flops,
        "of_ceiling": flops / workload["matmul_ceiling"],
    }


def as_table(report: dict[str, Any]) -> str:
    columns = {
        "task": ("Task", "{}", 1),
        "system": ("System", "{}", 1),
        "patents_per_second": ("Patents/s", "{:.2f}", 1),
        "ours_over_this": ("Ours ÷ this", "{:.2f}", 1),
        "token_fill": ("Token fill", "{:.0%}", 1),
        "useful_flops": ("Useful GFLOP/s", "{:.0f}", 1e-9),
        "of_ceiling": ("Of ceiling", "{:.0%}", 1),
        "waiting_for_input": ("Input wait", "{:.1%}", 1),
        "compile_seconds": ("Compile s", "{:.0f}", 1),
        "peak_bytes": ("Peak GB", "{:.1f}", 1e-9),
    }
    rows = [
        [
            form.format(row[key] * unit) if key in row else ""
            for key, (_, form, unit) in columns.items()
        ]
        for row in report["rows"]
    ]
    failures = [f"{r['system']}, {r['task']}: {r['error']}" for r in report["rows"] if "error" in r]
    heading = (
        f"{report['size']} on {report['device']} in {report['precision']}; "
        f"matmul ceiling {report['matmul_ceiling'] / 1e9:.0f} GFLOP/s\n"
    )
    return "\n".join([heading, markdown_table([c[0] for c in columns.values()], rows), *failures])
