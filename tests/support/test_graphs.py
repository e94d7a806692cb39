"""The plain graph algorithms, against a table of all shortest paths."""

import math
import random
from itertools import product

import pytest

from planner.support.graphs import distances_to, postorder, strong_components


def random_graph(seed):
    """The successors of each node, and the distance between each pair (Floyd and Warshall)."""
    rng = random.Random(seed)
    nodes = range(rng.randint(1, 9))
    graph = {node: rng.choices(nodes, k=rng.randint(0, 3)) for node in nodes}
    far = {(a, b): 0 if a == b else 1 if b in graph[a] else math.inf for a in nodes for b in nodes}
    for via, a, b in product(nodes, repeat=3):
        far[a, b] = min(far[a, b], far[a, via] + far[via, b])
    return graph, far


@pytest.mark.parametrize("seed", range(100))
def test_they_agree_with_shortest_paths(seed):
    graph, far = random_graph(seed)
    edges = [(a, b) for a in graph for b in graph[a]]
    assert distances_to([0], edges) == {a: far[a, 0] for a in graph if far[a, 0] < math.inf}

    order = postorder([0], graph.get)
    assert sorted(order) == [b for b in graph if far[0, b] < math.inf]
    for a, b in edges:
        if a in order and far[b, a] == math.inf:
            assert order.index(b) < order.index(a)

    components = list(strong_components(graph, graph.get))
    assert sorted(node for component in components for node in component) == list(graph)
    place = {node: n for n, component in enumerate(components) for node in component}
    for a, b in far:
        assert (place[a] == place[b]) == (far[a, b] + far[b, a] < math.inf)
    assert all(place[b] <= place[a] for a, b in edges)


def test_a_long_path_needs_no_recursion():
    def following(node):
        return [(node + 1) % 5000]

    assert postorder([0], following) == list(range(5000))[::-1]
    assert [len(component) for component in strong_components([0], following)] == [5000]
