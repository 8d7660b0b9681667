"""What a classifier says of a patent."""

import dataclasses
from typing import Any


@dataclasses.dataclass(frozen=True)
class Label:
    symbol: str
    title: str
    score: float
    assigned: bool


@dataclasses.dataclass(frozen=True)
class Prediction:
    id: str
    labels: tuple[Label, ...]  # Best first.
    review: bool | None = None  # Set where a minimum precision was asked for.
    error: str | None = None  # Why there are no labels.

    def to_dict(self) -> dict[str, Any]:
        """A line of `cspc predict --format jsonl`."""
        optional = {"review": self.review, "error": self.error}
        return {"id": self.id, "labels": [dataclasses.asdict(label) for label in self.labels]} | {
            name: value for name, value in optional.items() if value is not None
        }
