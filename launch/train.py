"""Train a classifier and export it.

python launch/train.py --config=configs/cspc.py [--workdir=DIR] [--config.data.source=PATH]
"""

import sys

from cspc_jax.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]], owns_process=True))
