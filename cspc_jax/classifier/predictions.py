"""What a classifier says of a patent."""

import dataclasses
from typing import Any

from cspc_jax.labels.queries import Queries


@dataclasses.dataclass(frozen=True)
class Label:
    symbol: str
    title: str
    score: float
    assigned: bool
    # Where the model holds no titles of its own:
    title_source: str | None = None  # "official" or "model-written".
    link: str | None = None  # Its entry in the official scheme. A group always has one.
    parents: tuple["Label", ...] | None = None  # Of a group: its subclass, then its main group.


@dataclasses.dataclass(frozen=True)
class Heading:
    symbol: str
    title: str


@dataclasses.dataclass(frozen=True)
class Group:
    symbol: str
    title: str
    score: float  # From a model of subclasses alone, only for ranking within the subclass.
    scheme: str  # "IPC", or "CPC" where the model can't tell that the IPC has it too.
    link: str | None = None
    subgroups: tuple["Group", ...] | None = None  # The likeliest, if the model has any.
    title_source: str | None = None  # As a label's.


@dataclasses.dataclass(frozen=True)
class Word:
    text: str
    evidence: float  # How many times the subclass's odds halve without it.
    spellings: tuple[str, ...]  # In the patent, in lower case.


@dataclasses.dataclass(frozen=True)
class Subclass:
    symbol: str
    path: tuple[Heading, ...]  # Section, class, subclass.
    groups: tuple[Group, ...]  # The likeliest main groups.
    words: tuple[Word, ...] = ()  # Those that speak for it, the strongest first.
    phrases: tuple[str, ...] = ()  # Runs of such words in the patent.


@dataclasses.dataclass(frozen=True)
class Part:
    kind: str  # "title", "abstract" or "claim".
    text: str
    selected: bool
    # By subclass: how many times this part alone doubles its odds. Zero where that is only noise.
    evidence: dict[str, float]
    number: int | None = None
    parents: tuple[int, ...] = ()


@dataclasses.dataclass(frozen=True)
class SimilarPatent:
    id: str
    title: str
    codes: tuple[str, ...]  # In the model's first scheme.
    similarity: float


@dataclasses.dataclass(frozen=True)
class Explanation:
    subclasses: tuple[Subclass, ...]  # Those of the labels, the best first.
    parts: tuple[Part, ...]
    similar: tuple[SimilarPatent, ...]


@dataclasses.dataclass(frozen=True)
class Technology:
    fields: tuple[str, ...] = ()  # Of WIPO's 35, the likeliest first.
    subclasses: tuple[str, ...] = ()


@dataclasses.dataclass(frozen=True)
class Prediction:
    id: str
    labels: tuple[Label, ...]  # Best first.
    review: bool | None = None  # Set where a minimum precision was asked for.
    error: str | None = None  # Why there are no labels.
    explanation: Explanation | None = None
    unsure: str | None = None  # Why the labels are too unsure to use.
    place: str | None = None  # In its file, of a patent that has no number.
    language: str | None = None  # As in ISO 639-1: "de".
    # Below the subclass: the deepest code that is more likely right than wrong, the best label's
    # own before any other. Empty if none is.
    trusted: str | None = None
    edition: str | None = None  # Of the scheme that the labels are in: "IPC 2026.01".
    technology: Technology | None = None  # For a portfolio, unless the answer is unsure.
    queries: Queries | None = None  # For a search of the assigned codes, as deep as they hold.
    advice: str | None = None  # What `unsure` or `trusted` means, as every output words it.

    def to_dict(self) -> dict[str, Any]:
        """A line of `cspc predict --format jsonl`."""
        return dataclasses.asdict(self, dict_factory=_as_json)

    def to_row(self) -> dict[str, Any]:
        """A row of a DataFrame, or of `cspc predict --format csv`."""
        best = self.labels[0] if self.labels else None
        return {
            "id": self.id,
            "best": best and best.symbol,
            "title": best and best.title,
            "score": best and best.score,
            "assigned": [label.symbol for label in self.labels if label.assigned],
            "symbols": [label.symbol for label in self.labels],
            "scores": [label.score for label in self.labels],
            "review": self.review,
            "error": self.error,
            "unsure": self.unsure,
            "title_source": best and best.title_source,
            "link": best and best.link,
            "place": self.place,
            "language": self.language,
            "trusted": self.trusted,
            "edition": self.edition,
            "explanation": self.explanation,
        }


def _as_json(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    return {name: list(x) if isinstance(x, tuple) else x for name, x in fields if x is not None}
