"""Build a config's TFDS dataset without training, and print its folder.

python data_prep/build_dataset.py --config=configs/cspc.py --config.data.source=PATH
"""

import sys

from cspc_jax.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["dataset", *sys.argv[1:]]))
