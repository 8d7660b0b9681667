"""Long work in pieces, to bound its memory and to show its progress."""

import itertools
from collections.abc import Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def chunks(items: Iterable[Item], size: int, progress: str = "") -> Iterator[list[Item]]:
    """With `progress`, a bar of that name appears once the work has taken a few seconds."""
    bar = tqdm(items, progress, leave=False, delay=3, mininterval=1) if progress else items
    remaining = iter(bar)
    while chunk := list(itertools.islice(remaining, size)):
        yield chunk
