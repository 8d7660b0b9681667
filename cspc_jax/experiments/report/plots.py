"""The figures. Each function draws one."""

import collections
import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from sklearn.manifold import TSNE

from cspc_jax.data.examples import Preprocessor
from cspc_jax.evaluation.metrics import LabelCounts, top_k
from cspc_jax.experiments.report.runs import Run
from cspc_jax.models.operations import unit_rows
from cspc_jax.patents.record import Patent, summary_of

RAREST = 100
_COMMONEST, _CONFUSIONS = 50, 15
_CHOSEN, _PASSED_OVER, _PRINTED_FIRST = "#f3c623", "#d5d8dc", "#d9541e"


def as_png(figure: Figure) -> bytes:
    with rc_context({"axes.formatter.min_exponent": 5}):  # Or a log axis calls 2 "2 x 10^0".
        figure.savefig(buffer := io.BytesIO(), format="png", dpi=110)
    return buffer.getvalue()


def _figure(height: float) -> Figure:
    return Figure((11, height), layout="constrained")


def _plain(text: str) -> str:
    """Matplotlib reads what stands between two dollar signs as a formula."""
    return text.replace("$", r"\$")


def _colour(number: int, count: int) -> Any:
    return f"C{number}" if count <= 10 else colormaps["turbo"](number / (count - 1))


def _whole_steps(*panels: Axes) -> None:
    for panel in panels:
        panel.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))


def _section_colour(symbol: str) -> str:
    return f"C{(ord(symbol[0]) - ord('A')) % 10}"


def _section_legend(figure: Figure, symbols: Sequence[str]) -> None:
    handles = [Patch(color=_section_colour(s), label=s) for s in sorted({s[0] for s in symbols})]
    figure.legend(handles=handles, title="Section", loc="outside right upper", frameon=False)


def label_counts(counts: collections.Counter[str]) -> Figure:
    figure = _figure(3.8)
    top, tail = figure.subplots(1, 2, width_ratios=[3, 1])
    symbols, sizes = zip(*counts.most_common(), strict=True)
    shown = symbols[:_COMMONEST]
    top.bar(shown, sizes[:_COMMONEST], color=list(map(_section_colour, shown)))
    top.set(ylabel="Patents", title=f"The {len(shown)} commonest subclasses", xmargin=0.01)
    top.tick_params("x", rotation=90, labelsize=8)
    tail.semilogy(range(1, len(sizes) + 1), sizes, color="black")
    tail.set(xlabel="Rank", title=f"All {len(sizes)}")
    _whole_steps(tail)
    _section_legend(figure, shown)
    return figure


def rare_labels(runs: Mapping[str, Run]) -> Figure:
    figure = _figure(2 + 0.55 * len(runs))
    for k, panels in zip((1, 5), figure.subplots(2, 3, sharex=True, sharey=True), strict=True):
        rows = []
        for run in runs.values():
            counts = LabelCounts.of([top_k(ranking, k) for ranking in run.rankings], run.truths)
            rarest = sorted((n, label) for label, n in counts.true.items())[:RAREST]
            rows.append([counts.of_label(label) for _, label in rarest])
        for panel, name in zip(panels, ("precision", "recall", "F1"), strict=True):
            values = [[label[name.lower()] for label in row] for row in rows]
            panel.boxplot(values, orientation="horizontal", showmeans=True, widths=0.6)
            panel.set_yticks(range(1, len(runs) + 1), list(map(_plain, runs)))
            panel.set(title=f"TOP@{k} {name}", xlim=(-4, 104), ylim=(len(runs) + 0.6, 0.4))
    return figure


def label_map(path: Path) -> Figure:
    figure = _figure(5)
    with np.load(path) as stored:
        labels = stored["labels"].tolist()
        colours = list(map(_section_colour, labels))
        for panel, when in zip(figure.subplots(1, 2), ("before", "after"), strict=True):
            vectors = unit_rows(stored[when].astype(np.float32))
            tsne = TSNE(perplexity=min(30, len(labels) / 4), max_iter=500, random_state=0)
            panel.scatter(*tsne.fit_transform(vectors).T, c=colours, s=14)
            cosines = vectors @ vectors.T
            np.fill_diagonal(cosines, -1)
            kin = np.mean([labels[i][0] == labels[j][0] for i, j in enumerate(cosines.argmax(1))])
            title = f"{when.capitalize()}: {kin:.0%} have their nearest label in their own section"
            panel.set(title=title, xticks=[], yticks=[])
    _section_legend(figure, labels)
    return figure


def claim_selection(patent: Patent, preprocessor: Preprocessor) -> Figure:
    printed = sorted(patent.claims + patent.canceled_claims)
    first = {claim.number for claim in printed[: preprocessor.max_claims]}
    chosen = set(preprocessor([patent], embed=False)[0].claim_numbers)
    texts = [summary_of(patent) or patent.claims[0].text, *(claim.text for claim in printed)]
    query, *vectors = unit_rows(preprocessor.selector.embed(texts))
    fills = [_CHOSEN if claim.number in chosen else _PASSED_OVER for claim in printed]
    edges = [_PRINTED_FIRST if claim.number in first else "none" for claim in printed]
    figure = _figure(6.5)
    bars, graph = figure.subplots(2, 1, sharex=True)
    bars.bar(range(len(printed)), np.array(vectors) @ query, color=fills, edgecolor=edges, lw=1.5)
    bars.set(
        ylabel="Cosine with title and abstract", title=_plain(f"{patent.id}: {patent.title[:80]}")
    )
    places: dict[int, tuple[int, int]] = {}
    for x, claim in enumerate(printed):
        depth = max((places[parent][1] + 1 for parent in claim.parents), default=0)
        places[claim.number] = x, depth
        for parent in claim.parents:
            graph.plot(
                *zip(places[parent], (x, depth), strict=True), color="grey", lw=0.8, zorder=0
            )
        shape = "o" if claim in patent.claims else "X"
        graph.scatter(x, depth, 330, fills[x], marker=shape, edgecolors=edges[x], linewidths=1.5)
        graph.text(x, depth, str(claim.number), ha="center", va="center", size=8)
    deepest = max(depth for _, depth in places.values())
    graph.set(ylabel="Depth of citation", yticks=range(deepest + 1), ylim=(deepest + 0.4, -0.4))
    graph.set_xticks([])
    handles = [
        Patch(color=_CHOSEN, label="Selected"),
        Patch(
            fill=False,
            edgecolor=_PRINTED_FIRST,
            label=f"The first {preprocessor.max_claims} printed",
        ),
        Line2D([], [], marker="X", color=_PASSED_OVER, lw=0, markersize=12, label="Canceled"),
    ]
    figure.legend(handles=handles, loc="outside lower center", ncols=3, frameon=False)
    return figure


def training_curves(runs: Mapping[str, Run]) -> Figure:
    figure = _figure(max(3.2, 0.24 * len(runs)))
    loss, accuracy = figure.subplots(1, 2)
    for number, (name, run) in enumerate(runs.items()):
        style: dict[str, Any] = {
            "color": _colour(number, len(runs)),
            "linestyle": ["-", "--", ":"][number // 10 % 3],
        }
        loss.semilogy(*run.curve("loss"), lw=1, label=_plain(name), **style)
        accuracy.plot(*run.curve("validation/p_at_1"), marker="o", markersize=3, **style)
    loss.set(xlabel="Step", title="Training loss")
    accuracy.set(xlabel="Step", title="Validation P@1")
    _whole_steps(loss, accuracy)
    if not any(run.curve("validation/p_at_1")[0] for run in runs.values()):
        accuracy.remove()
    figure.legend(loc="outside right upper", frameon=False)
    return figure


def confusions(run: Run) -> Figure | None:
    """None if every best label is right."""
    bests = (next(iter(ranking.symbols), "no label") for ranking in run.rankings)
    pairs = zip(bests, run.truths, strict=True)
    wrong = collections.Counter(f"{own[0]} → {best}" for best, own in pairs if best not in own)
    if not (commonest := dict(wrong.most_common(_CONFUSIONS))):
        return None
    figure = _figure(1 + 0.2 * len(commonest))
    panel = figure.subplots()
    panel.barh(list(commonest), list(commonest.values()))
    panel.set(xlabel="Patents", title=f"Wrong for {wrong.total()} of {len(run.truths)} patents")
    panel.locator_params("x", integer=True)
    panel.invert_yaxis()
    return figure
