"""The JSON file that describes a stored thing, and what is said when that thing is damaged."""

import contextlib
import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cspc_jax.errors import CspcError, first_line, is_out_of_memory
from cspc_jax.storage.atomic import Unwritable, replacing_file


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def write_json(path: Path, content: Any) -> None:
    with replacing_file(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        json.dump(content, file, indent=1)


def read_manifest(path: Path, kind: str, newest_version: int) -> dict[str, Any]:
    """The JSON file that describes a stored thing, once its format version is known to be ours."""
    if not path.exists():
        raise CspcError(f"{path.parent} is not a {kind}: it has no {path.name}. Check the path.")
    with refusing_damage(path.parent, kind):
        manifest = json.loads(path.read_bytes())
        if manifest["format_version"] > newest_version:
            raise CspcError(
                f"The {kind} in {path.parent} has format {manifest['format_version']}, and this "
                f"release reads up to {newest_version}. Upgrade cspc-jax."
            )
    return manifest


@contextlib.contextmanager
def refusing_damage(folder: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except (CspcError, Unwritable):
        raise
    except Exception as error:  # Each file's library has its own way to fail.
        if isinstance(error, MemoryError) or is_out_of_memory(error):
            raise CspcError(
                f"There is too little memory for the {kind} in {folder} ({first_line(error)}). "
                "Free some, or leave a small GPU out with JAX_PLATFORMS=cpu."
            ) from error
        raise CspcError(
            f"The {kind} in {folder} is damaged or incomplete ({first_line(error)}). "
            "Copy it again, or make it anew."
        ) from error
