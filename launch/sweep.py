"""Train a grid of configs with seeds, and print one table.

python launch/sweep.py --config=configs/sweeps/ablations.py --config.data.source=PATH
"""

import sys

from cspc_jax.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["sweep", *sys.argv[1:]]))
