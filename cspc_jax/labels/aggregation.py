"""A tree over the labels, compiled to the static arrays that `segment_sum` takes."""

from cspc_jax.labels.coding_tree import Cluster, build_coding_tree, pad
from cspc_jax.labels.scheme import ROOT, Scheme, parent_of

# For each level from the leaves up, every node's parent in the level above.
# Tuples, because a module's static attributes must be hashable.
Parents = tuple[tuple[int, ...], ...]


def label_tree(scheme: Scheme, kind: str, height: int) -> Parents:
    if kind == "ipc":
        return compile_tree(ipc_tree(scheme))
    return compile_tree(build_coding_tree(len(scheme.nodes), scheme.edges(), height))


def ipc_tree(scheme: Scheme) -> Cluster:
    """The scheme's own hierarchy over the same leaves: a class stands beside its subclasses."""
    leaves = {symbol: Cluster(vertex=vertex) for vertex, symbol in enumerate(scheme.nodes)}
    parents = set(map(parent_of, scheme.nodes[:-1]))
    nodes = {s: Cluster([leaf]) if s in parents else leaf for s, leaf in leaves.items()}
    for symbol in scheme.nodes[:-1]:
        nodes[parent_of(symbol)].children.append(nodes[symbol])
    pad(nodes[ROOT], 4 if scheme.main_groups else 3)
    return nodes[ROOT]


def compile_tree(root: Cluster) -> Parents:
    levels, above = [], [root]
    while above[0].children:
        links = [(child, place) for place, node in enumerate(above) for child in node.children]
        links.sort(key=lambda link: link[0].vertex or 0)  # Leaves go in the graph's order.
        above = [child for child, _ in links]
        levels.append(tuple(place for _, place in links))
    return tuple(reversed(levels))
