"""Train a classifier and export it.

python launch/train.py --config=configs/cspc.py [--workdir=DIR] [--config.data.source=PATH]
"""

import sys

from cspc_jax.cli.main import main
from cspc_jax.training.huge_pages import restart_with_huge_pages

if __name__ == "__main__":
    restart_with_huge_pages()
    sys.exit(main(["train", *sys.argv[1:]]))
