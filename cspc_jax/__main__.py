"""The `cspc` command, and `python -m cspc_jax`."""

import sys

from cspc_jax.cli.main import main


def run() -> int:
    return main(owns_process=True)


if __name__ == "__main__":
    sys.exit(run())
