"""Each measurement runs in a process of its own, which has the device to itself."""

import json
import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

_LAUNCH = str(Path(__file__).parent.parent)


def run_module(
    python: str, module: str, arguments: Sequence[str], environment: Mapping[str, str]
) -> subprocess.CompletedProcess[str]:
    path = os.pathsep.join(filter(None, [_LAUNCH, os.environ.get("PYTHONPATH")]))
    return subprocess.run(
        [python, "-m", module, *arguments],
        capture_output=True,
        text=True,
        env={**environment, **os.environ, "PYTHONPATH": path},
    )


def last_words(failed: subprocess.CompletedProcess[str]) -> str:
    return (failed.stderr.strip().splitlines() or ["killed: out of memory?"])[-1]


def measure(python: str, name: str, *arguments: str, **environment: str) -> dict[str, Any]:
    """What a module of this folder prints as JSON, or else its `error`."""
    done = run_module(python, f"benchmarks.{name}", arguments, environment)
    if done.returncode:
        return {"error": last_words(done)}
    return json.loads(done.stdout.splitlines()[-1])
