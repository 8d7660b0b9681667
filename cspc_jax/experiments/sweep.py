"""A grid of runs, and its table of means and spreads. See docs/training.md."""

import dataclasses
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cspc_jax.config_schema import Settings
from cspc_jax.errors import CspcError
from cspc_jax.evaluation.tables import NAMES, markdown_table, mean_and_spread
from cspc_jax.storage.manifests import write_json
from cspc_jax.training.settings import call_in_file, find_config, load_config
from cspc_jax.training.workdir import (
    RESULTS,
    are_results_of,
    output_at,
    read_results,
    source_changed,
)

FORMAT_VERSION = 1
SUFFIX = ".sweep.json"
_FOR_REPORTS = ("title", "reference", "published")
_OPTIONAL = ("variants", "grid", "seeds", *_FOR_REPORTS)
_SHOWN = ("p_at_1", "primary_in_top_3", "micro_f1", "macro_f1", "top1_macro_f1", "top5_macro_f1")


class Trial(NamedTuple):
    name: str
    config: str
    overrides: dict[str, Any]
    settings: Settings
    workdir: Path

    def figures(self) -> dict[str, Any] | None:
        """Each held-out split's figures, if this very config has run to its end."""
        results = read_results(self.workdir)
        return results["figures"] if results and self.matches(self.workdir, results) else None

    def matches(self, workdir: Path, results: Mapping[str, Any]) -> bool:
        same = are_results_of(results, self.settings)
        return same and not source_changed(workdir, self.settings.data)

    def flags(self) -> list[str]:
        keys = [f"--config.{key}={value}" for key, value in self.overrides.items()]
        return [f"--config={self.config}", f"--workdir={self.workdir}", *keys]


@dataclasses.dataclass(frozen=True)
class Sweep:
    name: str
    workdir: Path
    trials: list[Trial]
    for_reports: dict[str, Any]

    @classmethod
    def load(
        cls,
        config: str,
        workdir: Path | None,
        overrides: Mapping[str, str],
        seeds: Sequence[int] | None = None,
    ) -> "Sweep":
        file, presets = find_config(config, "sweeps")
        definition = call_in_file(file, "get_sweep", *presets) or {}
        if "config" not in definition or definition.keys() - {"config", *_OPTIONAL}:
            raise CspcError(
                f"{config}: get_sweep() must give config, and may give {', '.join(_OPTIONAL)}."
            )
        workdir = workdir or Path("runs", "-".join([file.stem, *presets]))
        trials = list(_trials(definition | ({"seeds": seeds} if seeds else {}), workdir, overrides))
        if len({trial.workdir for trial in trials}) < len(trials):
            raise CspcError(f"{config}: two trials would share a folder. Give them distinct names.")
        for_reports = {key: definition[key] for key in _FOR_REPORTS if key in definition}
        return cls(file.stem, workdir, trials, for_reports)

    def reusing_finished_runs(self) -> "Sweep":
        """Sweeps in one workdir share the finished runs that they have in common."""
        folders = sorted(path.parent for path in self.workdir.glob(f"*/{RESULTS}"))
        finished = {folder: results for folder in folders if (results := read_results(folder))}
        trials = []
        for trial in self.trials:
            same = [folder for folder in finished if trial.matches(folder, finished[folder])]
            reuses = same and trial.workdir not in same
            trials.append(trial._replace(workdir=same[0]) if reuses else trial)
        return dataclasses.replace(self, trials=trials)

    def is_finished(self) -> bool:
        return all(trial.figures() is not None for trial in self.trials)

    def rows(self) -> dict[str, list[Trial]]:
        """The trials that differ by their seed alone."""
        return {
            name: list(alike) for name, alike in itertools.groupby(self.trials, lambda t: t.name)
        }

    @property
    def _manifest(self) -> Path:
        return self.workdir / f"{self.name}{SUFFIX}"

    def save(self) -> None:
        for file in (self._manifest, self.workdir / f"{self.name}.md"):
            output_at(file).check_file(self._manifest)
        rows = {name: [t.workdir.name for t in alike] for name, alike in self.rows().items()}
        manifest = {"format_version": FORMAT_VERSION, **self.for_reports, "rows": rows}
        write_json(self._manifest, manifest)

    def save_table(self, table: str) -> None:
        output_at(self.workdir / f"{self.name}.md").write(f"{table}\n".encode(), self._manifest)

    def table(self, split: str) -> str:
        rows = []
        for name, alike in self.rows().items():
            done = [figures for trial in alike if (figures := (trial.figures() or {}).get(split))]
            cells = [mean_and_spread([figures[key] for figures in done]) for key in _SHOWN]
            rows.append([name, f"{len(done)} of {len(alike)}", *cells])
        return markdown_table([split.capitalize(), "Seeds", *(NAMES[key] for key in _SHOWN)], rows)


def _trials(
    definition: Mapping[str, Any], workdir: Path, overrides: Mapping[str, str]
) -> Iterator[Trial]:
    """Every variant at every point of the grid with every seed."""
    grid = definition.get("grid", {})
    for variant, changes in definition.get("variants", {"": {}}).items():
        for values in itertools.product(*grid.values()):
            point = dict(zip(grid, values, strict=True))
            label = ", ".join(filter(None, [variant, *(f"{k}={v}" for k, v in point.items())]))
            for seed in definition.get("seeds", [0]):
                keys = {**overrides, **changes, **point, "train.seed": seed}
                folder = re.sub(r"[^\w.=+]+", "-", f"{label} seed={seed}").strip("-.")
                config = keys.pop("config", definition["config"])
                settings = load_config(config, keys)  # A mistyped key stops all, at once.
                yield Trial(label, config, keys, settings, workdir / folder)
