from random import Random

import pytest

from planner.support.vectors import Heap


@pytest.mark.parametrize("fair", [True, False])
def test_the_heap_agrees_with_a_dict(fair):
    rng, heap, held = Random(0), Heap(fair), {}
    for turn in range(5000):
        item = rng.randrange(300)
        assert heap.key_of(item) == held.get(item, float("inf"))
        if turn % 1000 == 999:
            heap.clear()
            held.clear()
        elif held and rng.random() < 0.4:
            key, first = min((key, item) for item, key in held.items())
            assert heap.least() == key
            taken = heap.pop()
            assert held.pop(taken) == key
            assert taken == first or not fair
        else:
            held[item] = float(rng.randrange(20))
            heap.push(held[item], item)
        assert heap.size == len(held)
