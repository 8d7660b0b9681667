"""Prints the CPU seconds and the peak memory of each landscaping command on a large project.

python launch/benchmarks/landscape_speed.py FILE... --out DIR [--rows 50000] [--texts 3400]

The rows repeat some of the files' patents, without claims, under new numbers. A tenth are
labelled, by their IPC section.
"""

import argparse
import csv
import itertools
import json
import random
from pathlib import Path

from processes import cost_of

from cspc_jax import read_patents

CATEGORIES = {"A": "necessities", "B": "operations", "G": "physics", "H": "electricity"}
COMMANDS = {
    "first train": "train export.csv --out project",
    "later train": "train export.csv --out project",
    "status": "status --model project",
    "next": "next --model project --out todo.xlsx",
    "export": "export --model project --out master.xlsx",
    "predict": "predict export.csv --model project --out sorted.xlsx",
    "report": "report --model project --out report.html",
}


def write_export(path: Path, files: list[str], rows: int, texts: int) -> None:
    patents = random.Random(0).sample(list(read_patents(*files)), texts)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "title", "abstract", "date", "ipc", "cpc", "labels"])
        for number, patent in zip(range(rows), itertools.cycle(patents)):
            ipc, cpc = "; ".join(patent.ipc), "; ".join(patent.cpc)
            label = CATEGORIES.get(ipc[:1], "none") if number < rows // 10 else ""
            texts_and_date = [patent.title, patent.abstract, patent.date]
            writer.writerow([f"XX{7_000_000 + number}A1", *texts_and_date, ipc, cpc, label])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--out", type=Path, required=True, help="a new folder")
    parser.add_argument("--rows", type=int, default=50_000)
    parser.add_argument("--texts", type=int, default=3400, help="how many of the rows differ")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True)
    write_export(arguments.out / "export.csv", arguments.files, arguments.rows, arguments.texts)
    costs = {
        name: cost_of("-m", "cspc_jax", "landscape", *command.split(), folder=arguments.out)
        for name, command in COMMANDS.items()
    }
    print(json.dumps(costs))


if __name__ == "__main__":
    main()
