"""Make a landscaping task of patents with IPC codes: a subclass's commonest main groups.

python data_prep/landscape_task.py SOURCE SUBCLASS > task.jsonl
"""

import collections
import json
import sys

from cspc_jax import read_patents
from cspc_jax.patents.symbols import main_group_of

FEWEST_PATENTS = 15


def main(source: str, subclass: str) -> None:
    patents = [patent for patent in read_patents(source) if subclass in patent.subclasses]
    groups = [{main_group_of(c) for c in p.ipc if c.startswith(subclass)} for p in patents]
    sizes = collections.Counter(group for each in groups for group in each)
    for patent, each in zip(patents, groups, strict=True):
        labels = sorted(group for group in each if group and sizes[group] >= FEWEST_PATENTS)
        withheld: dict[str, list[str]] = {"ipc": [], "cpc": []}
        print(json.dumps(patent.to_dict() | withheld | {"labels": labels or ["none"]}))


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) == 3 else sys.exit(__doc__)
