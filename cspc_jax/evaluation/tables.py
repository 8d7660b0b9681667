"""Figures as Markdown tables, which read well in a terminal too."""

import statistics
from collections.abc import Mapping, Sequence

from cspc_jax.evaluation.metrics import CUTOFFS

AT_K = {"p": "P", "r": "R", "f1": "F1", "pooled_r": "Pooled R", "ndcg": "NDCG"}
WIPO = {
    "top_prediction": "Top prediction",
    "three_guesses": "Three guesses",
    "all_categories": "All categories",
}
_SINGLE = {
    "patents": "Patents",
    "p_at_1": "P@1",
    "primary_in_top_3": "Primary in top 3",
    "any_in_top_3": "One of three right",
    "micro_f1": "Micro F1",
    "macro_f1": "Macro F1",
    "calibration_error": "Calibration error of the best label",
    "accepted_at_90": "Passed without review, aiming at 90% precision",
    "precision_of_accepted": "Precision of those passed",
}
NAMES = _SINGLE | {f"top{k}_macro_f1": f"TOP@{k} macro F1" for k in (1, 5)}
_SIDE_BY_SIDE = {
    f"TOP@{k} macro P / R / F1": [f"top{k}_macro_{x}" for x in ("precision", "recall", "f1")]
    for k in (1, 5)
} | {
    f"{name}@{' / '.join(map(str, CUTOFFS))}": [f"{key}_at_{k}" for k in CUTOFFS]
    for key, name in AT_K.items()
}
_SIDE_BY_SIDE["WIPO: top prediction / three guesses / all categories"] = list(WIPO)


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    cells = [[str(cell).replace("|", "\\|") for cell in row] for row in (header, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)


def figures_table(columns: Mapping[str, Mapping[str, float]]) -> str:
    """Without the rows that no column has, such as those that are newer than its run."""
    splits = columns.values()
    rows = [[name, *(str(x.get(key, "")) for x in splits)] for key, name in _SINGLE.items()]
    rows += [[name, *(_joined(x, keys) for x in splits)] for name, keys in _SIDE_BY_SIDE.items()]
    return markdown_table(["", *columns], [row for row in rows if any(row[1:])])


def _joined(figures: Mapping[str, float], keys: Sequence[str]) -> str:
    if not all(key in figures for key in keys):
        return ""
    return " / ".join(f"{figures[key]:4.1f}" for key in keys)


def mean_and_spread(values: Sequence[float]) -> str:
    if len(values) < 2:
        return "".join(f"{value:.1f}" for value in values)
    return f"{statistics.mean(values):.1f} ± {statistics.stdev(values):.1f}"
