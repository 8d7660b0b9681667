"""Long work in pieces, to bound its memory and to show its progress."""

import itertools
from collections.abc import Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def chunks(items: Iterable[Item], size: int, progress: str = "") -> Iterator[list[Item]]:
    """With `progress`, a bar of that name appears once the work has taken a few seconds."""
    if progress:
        # Below another bar that has not appeared yet, it would leave the cursor in mid-line.
        items = tqdm(items, progress, leave=False, delay=3, mininterval=1, position=0)
    remaining = iter(items)
    while chunk := list(itertools.islice(remaining, size)):
        yield chunk
