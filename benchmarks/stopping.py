"""How soon a search in a worker thread obeys `stop`, and how long it keeps the main one waiting."""

from threading import Event, Thread
from time import perf_counter, sleep

from domains import Backgammon, Chess, ConnectFour
from planner import decide


class PlainConnectFour(ConnectFour):
    def cursor(self, state):
        return None


def delays(game, algorithm, seconds):
    stop = Event()
    worker = Thread(target=decide, args=(game, None, algorithm), kwargs={"stop": stop})
    worker.start()
    longest, end = 0, perf_counter() + seconds
    while (before := perf_counter()) < end:
        sleep(0.001)
        longest = max(longest, perf_counter() - before)
    stop.set()
    worker.join()
    obeyed = perf_counter() - before
    sleep(0.3)  # for memory to be freed
    return obeyed, longest


if __name__ == "__main__":
    for game in (ConnectFour(), PlainConnectFour(), Chess(), Backgammon()):
        for algorithm in ("alphabeta", "mcts"):
            runs = [delays(game, algorithm, seconds) for seconds in (0.2, 0.7, 3)]
            obeyed, longest = (1000 * max(column) for column in zip(*runs, strict=True))
            name = type(game).__name__
            print(f"{name}, {algorithm}: stops in {obeyed:.0f} ms; longest wait {longest:.0f} ms")
