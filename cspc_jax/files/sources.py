"""What `data.source` names: patent files and their splits, or a dataset that was built before."""

import dataclasses
import functools
import glob
import importlib.resources
import os
import re
from pathlib import Path
from typing import NamedTuple

from cspc_jax.errors import CspcError
from cspc_jax.files.reading import list_files
from cspc_jax.storage import file_digest, user_path

SAMPLE = Path(str(importlib.resources.files("cspc_jax"))) / "sample"
SPLITS = ("train", "validation", "test")
DATASET_MANIFEST = "cspc.json"
_SPLIT_NAME = re.compile(r"(train|validation|test|val|valid|dev)(?:[-_]\d.*?)?(?:\..*)?", re.I)


class SourceFile(NamedTuple):
    path: Path
    split: str | None  # None: by a hash of each patent's number.
    origin: int  # Which of the sources between the commas it belongs to.


@dataclasses.dataclass(frozen=True)
class Source:
    files: list[SourceFile] = dataclasses.field(default_factory=list)
    passed_over: list[Path] = dataclasses.field(default_factory=list)
    dataset: Path | None = None

    def digests(self) -> list[str]:
        return [
            f"{file.split or 'hashed'} {_digest(file.path, file.path.stat().st_mtime_ns)}"
            for file in self.files
        ]


def find_source(source: str) -> Source:
    """From a path, or from paths or patterns joined by commas. Empty means the bundled sample."""
    if source == "-":
        raise CspcError("Training reads its source twice, so it needs a file, not standard input.")
    source = source or str(SAMPLE / "patents")
    if os.path.exists(user_path(source) / DATASET_MANIFEST):
        return Source(dataset=user_path(source))
    found: dict[Path, SourceFile] = {}
    passed_over: list[Path] = []
    parts = [source] if os.path.exists(user_path(source)) else source.split(",")
    for origin, part in enumerate(parts):
        given = user_path(part.strip())
        matches = [] if given.exists() else sorted(glob.glob(str(given)))
        for root in map(Path, matches or [str(given)]):
            files, others = list_files([root])
            passed_over += others
            for file in files:
                names = map(_SPLIT_NAME.fullmatch, reversed(file.relative_to(root.parent).parts))
                name = next((match[1].lower() for match in names if match), None)
                split = name if name in (*SPLITS, None) else "validation"
                found[file] = SourceFile(file, split, origin)
    named = any(file.split == "train" for file in found.values())
    return Source(
        files=[file if named else file._replace(split=None) for file in found.values()],
        passed_over=passed_over,
    )


@functools.cache
def _digest(path: Path, changed: int) -> str:
    return file_digest(path)
