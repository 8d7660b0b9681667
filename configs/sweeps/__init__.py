"""The bundled sweeps. Those of the paper's tables take the presets of `cspc.py`."""

from typing import Any

# A row's changes to the config, and the paper's figures: TOP@1, then TOP@5, each as P, R and F1.
Rows = dict[str, tuple[dict[str, Any], list[float]]]


def paper_table(title: str, rows: Rows, reference: str, preset: str) -> dict[str, Any]:
    return {
        "config": f"cspc:{preset}",
        "variants": {
            name: changes | {"config": f"{changes.get('config', 'cspc')}:{preset}"}
            for name, (changes, _) in rows.items()
        },
        "seeds": [0, 1, 2],
        "title": title,
        "reference": reference,
        "published": {name: figures for name, (_, figures) in rows.items()},
    }
