"""A run's source, read once more: a dataset keeps only the selected claims."""

import collections
import dataclasses

import numpy as np

from cspc_jax.errors import CspcError
from cspc_jax.experiments.report.runs import Run
from cspc_jax.experiments.report.tables import Grid
from cspc_jax.files.entries import ReadOptions
from cspc_jax.files.reading import read_patents
from cspc_jax.files.sources import SPLITS, find_source
from cspc_jax.labels.editions import Editions
from cspc_jax.patents.identity import identity_of
from cspc_jax.patents.record import Patent
from cspc_jax.patents.symbols import at_level, subclasses_of
from cspc_jax.training.old_runs import began_with_codes_as_given
from cspc_jax.training.workdir import source_changed

_PUBLISHED = {  # The paper's training split.
    "Patents": "234598",
    "Words in the title": "8.17",
    "Words in the abstract": "113.69",
    "Words in the claims": "1923.48",
    "Claims": "16.61",
}
_MOST_CLAIMS_TO_DRAW = 30


@dataclasses.dataclass(frozen=True)
class Corpus:
    statistics: Grid
    label_counts: collections.Counter[str]
    case: Patent | None

    @classmethod
    def of(cls, run: Run, case_id: str | None) -> "Corpus":
        """Unless it is named, the case is a patent on which selection has work to do."""
        data = run.settings.data
        source = find_source(data)
        if source.dataset:
            raise CspcError("The run was given a built dataset.")
        if source_changed(run.folder, data):
            raise CspcError("They have changed since the run.")
        if data.fraction < 1:
            raise CspcError("The run took a sample of them.")
        split_of = {number: name for name, numbers in run.ids.items() for number in numbers}
        totals = {name: np.zeros(len(_PUBLISHED)) for name in SPLITS}
        labels: collections.Counter[str] = collections.Counter()
        seen: set[bytes] = set()
        cases: list[Patent] = []
        scheme, is_as_given = data.schemes[0], began_with_codes_as_given(run.folder)
        files = [file.path for file in source.files]
        for patent in read_patents(files, columns=ReadOptions.from_setting(data.columns).columns):
            codes, identity = patent.codes(scheme), identity_of(patent)
            codes = codes if is_as_given else Editions().carry_over(codes, scheme)
            # The run lists no others among its held-out patents.
            if at_level(codes, data.level) and identity not in seen:
                seen.add(identity)
                texts = patent.title, patent.abstract, " ".join(c.text for c in patent.claims)
                sizes = [1, *(len(text.split()) for text in texts), len(patent.claims)]
                totals[split_of.get(patent.id, "train")] += sizes
                labels.update(subclasses_of(codes))
                if patent.claims and case_id in (None, patent.id):
                    cases = [max([*cases, patent], key=_interest)]
        filled = {name: total for name, total in totals.items() if total[0]}
        means = [[f"{n:.0f}", *(f"{x / n:.1f}" for x in sums)] for n, *sums in filled.values()]
        rows = map(list, zip(_PUBLISHED, *means, _PUBLISHED.values(), strict=True))
        header = ["", *map(str.capitalize, filled), "Paper, USPTO-2024: train"]
        return cls(Grid(header, list(rows)), labels, next(iter(cases), None))


def _interest(patent: Patent) -> tuple[bool, int, int]:
    drawable = len(patent.claims) <= _MOST_CLAIMS_TO_DRAW
    return drawable, min(len(patent.claims), 24), min(len(patent.canceled_claims), 5)
