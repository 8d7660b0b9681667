"""The `cspc` command, and `python -m cspc_jax`."""

import sys

from cspc_jax.cli.main import main
from cspc_jax.training.huge_pages import restart_with_huge_pages


def run() -> int:
    if sys.argv[1:2] == ["train"]:
        restart_with_huge_pages()
    return main()


if __name__ == "__main__":
    sys.exit(run())
