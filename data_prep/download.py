"""Fetch the title lists and USPTO weeks.

python data_prep/download.py titles applications --year 2024 --out uspto-2024
"""

import sys

from cspc_jax.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["download", *sys.argv[1:]]))
