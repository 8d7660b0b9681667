"""The coding tree of a graph, by structural entropy (equation 9 and algorithm 1)."""

import collections
import dataclasses
import heapq
import itertools
import math
from collections.abc import Iterator, Sequence

Edges = Sequence[tuple[int, int]]


@dataclasses.dataclass(eq=False)
class Cluster:
    """A node of a coding tree. The leaves are the graph's vertices."""

    children: list["Cluster"] = dataclasses.field(default_factory=list)
    vertex: int | None = None
    volume: int = 0  # The degrees of its vertices, summed.
    boundary: int = 0  # Edges that leave it.

    @property
    def inner_cut(self) -> int:
        """Edges between its children."""
        return (sum(child.boundary for child in self.children) - self.boundary) // 2

    def descend(self) -> Iterator[tuple["Cluster", "Cluster", int]]:
        """Every (parent, child, child's depth), breadth first."""
        queue = collections.deque([(self, 0)])
        while queue:
            parent, depth = queue.popleft()
            for child in parent.children:
                yield parent, child, depth + 1
                queue.append((child, depth + 1))


def build_coding_tree(vertices: int, edges: Edges, height: int) -> Cluster:
    """A tree of low entropy over a connected graph, with every leaf at depth `height`."""
    root = _merge(vertices, edges)
    _compress(root, height)
    pad(root, height)
    return root


def structural_entropy(root: Cluster, edges: Edges) -> float:
    """Equation 9 in bits, counted from the edges, so that it holds for any tree over them."""
    links = list(root.descend())
    members: dict[Cluster, set[int | None]] = collections.defaultdict(set)
    for parent, child, _ in reversed(links):
        members[parent] |= (
            members[child] if child.children else members.setdefault(child, {child.vertex})
        )
    degree = collections.Counter(itertools.chain.from_iterable(edges))
    volume = {
        node: sum(degree[v] for v in inside if v is not None) for node, inside in members.items()
    }
    return sum(
        sum((a in members[child]) != (b in members[child]) for a, b in edges)
        * math.log2(volume[parent] / volume[child])
        for parent, child, _ in links
    ) / (2 * len(edges))


def _merge(vertices: int, edges: Edges) -> Cluster:
    """Join, again and again, the two neighbouring clusters that lower the entropy most."""
    cuts: list[collections.Counter[int]] = [collections.Counter() for _ in range(vertices)]
    for a, b in edges:
        cuts[a][b] += 1
        cuts[b][a] += 1
    clusters = [Cluster([], v, cuts[v].total(), cuts[v].total()) for v in range(vertices)]

    def candidate(a: int, b: int) -> tuple[float, int, int]:
        pair = clusters[a], clusters[b]
        joint = pair[0].volume + pair[1].volume
        cost = sum((c.volume - c.boundary) * math.log2(joint / c.volume) for c in pair)
        return cost - 2 * cuts[a][b] * math.log2(2 * len(edges) / joint), a, b

    heap = sorted(candidate(a, b) for a in range(vertices) for b in cuts[a] if a < b)
    merged: set[int] = set()
    while heap:
        _, a, b = heapq.heappop(heap)
        if a in merged or b in merged:
            continue
        merged |= {a, b}
        new, outward = len(clusters), cuts[a] + cuts[b]
        cuts.append(collections.Counter({n: c for n, c in outward.items() if n not in merged}))
        volume = clusters[a].volume + clusters[b].volume
        clusters.append(Cluster([clusters[a], clusters[b]], None, volume, cuts[new].total()))
        for neighbour, cut in cuts[new].items():
            cuts[neighbour][new] = cut
            heapq.heappush(heap, candidate(neighbour, new))
    return clusters[-1]


def _compress(root: Cluster, height: int) -> None:
    """Delete, again and again, the node on a path too deep whose loss raises the entropy least."""
    links = list(root.descend())
    parent_of = {child: parent for parent, child, _ in links}
    heights = collections.Counter[Cluster]()
    for parent, child, _ in reversed(links):
        heights[parent] = max(heights[parent], 1 + heights[child])
    costs: dict[Cluster, float] = {}
    of_cost = collections.defaultdict[float, set[Cluster]](set)

    def price(node: Cluster) -> None:
        if node.children and node is not root:
            costs[node] = node.inner_cut * math.log2(parent_of[node].volume / node.volume)
            of_cost[costs[node]].add(node)

    def path(node: Cluster) -> list[int]:
        places = []
        while node is not root:
            places.append(parent_of[node].children.index(node))
            node = parent_of[node]
        return places[::-1]

    for node in parent_of:
        price(node)
    while heights[root] > height:
        # A node that is no longer on a path too deep never is again.
        cost = min(of_cost)
        paths = {node: path(node) for node in of_cost.pop(cost) if costs.get(node) == cost}
        paths = {node: x for node, x in paths.items() if len(x) + heights[node] > height}
        if not paths:
            continue
        node = max(paths, key=lambda node: (len(paths[node]), paths[node]))  # Ties: the deepest.
        of_cost[cost], parent = set(paths), parent_of[node]
        del costs[node]
        parent.children.remove(node)
        parent.children += node.children
        parent_of.update(dict.fromkeys(node.children, parent))
        for changed in (parent, *node.children):
            price(changed)
        while node is not root:
            node = parent_of[node]
            heights[node] = 1 + max(heights[child] for child in node.children)


def pad(node: Cluster, height: int) -> None:
    """Put single-child nodes above each shallow leaf. They leave the entropy as it is."""
    for place, child in enumerate(node.children):
        if not child.children and height > 1:
            child = node.children[place] = Cluster([child], None, child.volume, child.boundary)
        pad(child, height - 1)
