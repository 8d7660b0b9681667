"""Each measurement runs in a process of its own."""

import contextlib
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

_POLL_SECONDS = 0.02
_OWN_KILOBYTES = re.compile(r"RssAnon:\s+(\d+)")


def _command(python: str, name: str, arguments: Sequence[str]) -> list[str]:
    return [python, str(Path(__file__).with_name(f"{name}.py")), *arguments]


def run(command: Sequence[str], environment: Mapping[str, str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command, capture_output=True, text=True, env={**os.environ, **environment}
    )


def last_words(messages: str) -> str:
    return (messages.strip().splitlines() or ["killed: out of memory?"])[-1]


def measure(python: str, name: str, *arguments: str, **environment: str) -> dict[str, Any]:
    """What a module of this folder prints as JSON, or else its `error`."""
    done = run(_command(python, name, arguments), environment)
    if done.returncode:
        return {"error": last_words(done.stderr)}
    return json.loads(done.stdout.splitlines()[-1])


def cost_of(*arguments: object, folder: Path | None = None) -> dict[str, float]:
    """Of Python with these arguments. The memory is its own, without the files that it maps."""
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as output:
        command = [sys.executable, *map(str, arguments)]
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            time.sleep(_POLL_SECONDS)
            own = _OWN_KILOBYTES.search(Path(f"/proc/{process.pid}/status").read_text())
            peak = max(peak, int(own[1]) if own else 0)
        _, status, usage = ended
        if status:
            output.seek(0)
            sys.exit(output.read()[-2000:].decode(errors="replace"))
    return {
        "seconds": round(time.perf_counter() - start, 2),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 2),
        "peak_megabytes": round(peak / 1000),
    }


class Contestant:
    """A module of this folder that warms up, and is then timed whenever it is given a turn."""

    def __init__(self, command: Sequence[str], environment: Mapping[str, str]):
        python, name, *arguments = command
        self._messages = tempfile.TemporaryFile("w+")  # noqa: SIM115
        self._process: Any = subprocess.Popen(
            _command(python, name, arguments),
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._messages,
            env={**os.environ, **environment},
        )

    def take_turn(self) -> dict[str, Any]:
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.write(b"\n")
        for line in self._process.stdout:
            if line.startswith(b"{"):
                return json.loads(line)
        self._messages.seek(0)
        return {"error": last_words(self._messages.read())}

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()
        self._messages.close()


def serve_turns(turn: Callable[[], dict[str, Any]]) -> None:
    """The contestant's side."""
    for _ in sys.stdin:
        print(json.dumps(turn()), flush=True)
