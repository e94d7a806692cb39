"""Plain algorithms on directed graphs. None recurses, so a path may be of any length.

A node is any hashable value, and `successors(node)` gives the targets of its edges, in order.
"""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

N = TypeVar("N", bound=Hashable)
Successors = Callable[[N], Iterable[N]]


def postorder(roots: Iterable[N], successors: Successors[N]) -> list[N]:
    """The nodes that the roots reach, in the order in which depth-first search leaves them.

    Each comes after all of its successors, except for those by which it closes a cycle.
    """
    finished: list[N] = []
    entered: set[N] = set()
    path: list[N] = []
    untried = [iter(roots)]  # the roots, and then the successors of each node of the path
    while untried:
        for node in untried[-1]:
            if node not in entered:
                entered.add(node)
                path.append(node)
                untried.append(iter(successors(node)))
                break
        else:
            untried.pop()
            if path:
                finished.append(path.pop())
    return finished


def strong_components(roots: Iterable[N], successors: Successors[N]) -> Iterator[list[N]]:
    """The strongly connected components that the roots reach, each after all that it leads to.

    This is Tarjan's algorithm, with a node's place on the stack as its index.
    """
    low: dict[N, float] = {}  # the least place that a node reaches; inf once it is given out
    stack: list[N] = []
    path: list[tuple[N, int]] = []
    untried = [iter(roots)]
    while untried:
        for node in untried[-1]:
            if node not in low:
                low[node] = len(stack)
                path.append((node, len(stack)))
                stack.append(node)
                untried.append(iter(successors(node)))
                break
        else:
            untried.pop()
            if path:
                node, place = path.pop()
                low[node] = min([place, *[low[target] for target in successors(node)]])
                if low[node] == place:
                    component = [stack.pop() for _ in range(place, len(stack))]
                    low.update(dict.fromkeys(component, math.inf))
                    yield component


def distances_to(ends: Iterable[N], edges: Iterable[tuple[N, N]]) -> dict[N, int]:
    """For each node that can reach one of the ends, the fewest edges that it takes to do so.

    An edge is a pair of a source and a target. The nodes come nearest first.
    """
    sources: dict[N, list[N]] = {}
    for source, target in edges:
        sources.setdefault(target, []).append(source)
    distance = dict.fromkeys(ends, 0)
    order = list(distance)
    for node in order:
        for source in sources.get(node, ()):
            if source not in distance:
                distance[source] = distance[node] + 1
                order.append(source)
    return distance
