"""What is asked about each patent."""

import dataclasses

from cspc_jax.errors import CspcError
from cspc_jax.patents.symbols import CLASS, LEVELS, SCHEMES, SUBCLASS

# Of the rows that a sheet passes without review, 90% are to be right. Measured on some hundreds of
# validation patents, a precision may be two points too high.
SHEET_PRECISION = 0.92


@dataclasses.dataclass(frozen=True)
class Options:
    top: int = 5
    min_precision: float | None = None
    explain: bool = False
    level: str = SUBCLASS
    scheme: str | None = None  # None: the model's first.
    fields: bool = False  # Whether an answer is to have its `technology`.

    def __post_init__(self) -> None:
        if self.top < 1 or not (self.min_precision is None or 0 < self.min_precision <= 1):
            raise CspcError("--top must be at least 1, and --min-precision in (0, 1], such as 0.9.")
        if self.level not in LEVELS or (self.scheme and self.scheme.lower() not in SCHEMES):
            raise CspcError(
                "The scheme is ipc or cpc, and the level class, subclass, group or subgroup."
            )
        if self.explain and self.level == CLASS:
            raise CspcError("A class is explained by its subclasses. Ask for that level.")

    def for_sheet(self) -> "Options":
        precision = self.min_precision or SHEET_PRECISION
        return dataclasses.replace(self, min_precision=precision, fields=True)
