"""How much do labels in English teach about other languages? Prints a table.

python launch/simulations/languages.py ENGLISH OTHER...     each a file of patents with codes
"""

import sys

import numpy as np

from cspc_jax import Patent, read_patents
from cspc_jax.evaluation.tables import markdown_table, mean_and_spread
from cspc_jax.landscape.estimators.default import Default
from cspc_jax.landscape.estimators.features import DEFAULT_ENCODER, MULTILINGUAL_ENCODER, Resources
from cspc_jax.landscape.estimators.model import Model
from cspc_jax.landscape.labels.labelled import Labelled

CLASSES, REST = ("A61", "G06", "H04"), "other"
ENGLISH, TAUGHT, TESTED = 30, 5, 10  # Patents of each category; the last two in each language.
SEEDS = range(5)

ByCategory = dict[str, list[Patent]]
Rows = list[tuple[Patent, str]]


def by_category(file: str) -> ByCategory:
    """Without their codes, which would give the category away."""
    found: ByCategory = {category: [] for category in (*CLASSES, REST)}
    for patent in read_patents(file):
        if patent.abstract and patent.subclasses:
            main_class = patent.subclasses[0][:3]
            category = main_class if main_class in CLASSES else REST
            found[category].append(Patent(patent.id, patent.title, patent.abstract))
    return found


def draw(language: ByCategory, seed: int, part: slice) -> Rows:
    """With one seed, parts that don't overlap share no patent."""
    rng = np.random.default_rng(seed)
    return [
        (patents[row], category)
        for category, patents in language.items()
        for row in rng.permutation(len(patents))[part]
    ]


def percent_right(method: Default, taught: Rows, tested: Rows) -> float:
    """By each patent's likeliest category."""
    rows = Labelled.from_labels((patent, frozenset([name]), "") for patent, name in taught)
    scores, _ = Model.fit(method, rows).predict([patent for patent, _ in tested])
    answers = np.array(rows.categories)[scores.argmax(1)]
    return 100 * float(np.mean(answers == [category for _, category in tested]))


def simulate(
    method: Default, english: ByCategory, others: list[ByCategory], seed: int
) -> list[float]:
    """With English labels alone, and then with some in each language."""
    first = draw(english, seed, slice(ENGLISH))
    more = [row for other in others for row in draw(other, seed, slice(TAUGHT))]
    tested = [row for other in others for row in draw(other, seed, slice(TAUGHT, TAUGHT + TESTED))]
    return [percent_right(method, taught, tested) for taught in (first, first + more)]


def main(files: list[str]) -> None:
    (english, *others), table = map(by_category, files), []
    for encoder in (DEFAULT_ENCODER, MULTILINGUAL_ENCODER):
        method = Default(Resources(encoder))
        runs = np.array([simulate(method, english, others, seed) for seed in SEEDS])
        table.append([encoder, *map(mean_and_spread, runs.T.tolist())])
    print(markdown_table(["Encoder", "English labels", "Labels in each language"], table))


if __name__ == "__main__":
    if len(sys.argv) < 3 or "--help" in sys.argv:
        sys.exit(__doc__)
    main(sys.argv[1:])
