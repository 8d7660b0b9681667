"""The settings that each baseline was tuned over. Read its table on validation."""

from typing import Any


def _rates(*rates: float) -> list[dict[str, Any]]:
    return [{"train.learning_rate": x, "train.head_learning_rate": x} for x in rates]


_SETTINGS: dict[str, list[dict[str, Any]]] = {
    "tfidf_lr": [{"baseline.c": c, "baseline.balanced": b} for c, b in ((10, 1), (100, 0))],
    "patent_sberta": [{"baseline.voters": count} for count in (5, 10, 20)],
    "bert": [{"train.head_learning_rate": x} for x in (1e-3, 3e-3, 1e-2)],
    "hitin": [
        {"train.learning_rate": rest, "train.head_learning_rate": head}
        for rest, head in ((1e-3, 3e-3), (1e-3, 1e-2), (3e-3, 1e-2))
    ],
    "deep_patent": _rates(3e-3, 1e-2),
    "bilstm": _rates(3e-3, 1e-2),
    "harnn": _rates(3e-3, 1e-3),
}


def get_sweep(preset: str = "") -> dict[str, Any]:
    variants = {
        f"{name} {' '.join(map(str, changes.values()))}": changes
        | {"config": f"baselines/{name}:{preset}"}
        for name, settings in _SETTINGS.items()
        for changes in settings
    }
    return {"config": f"cspc:{preset}", "variants": variants}
