"""Runs a plan's printed text as a program. It shares no code with what prints it."""

import re


class Program:
    """`holds(test, state, action, outcome)` decides a condition that has no "and" or "or" in it."""

    def __init__(self, text, holds):
        lines = [line.partition("  # ")[0] for line in text.splitlines()]
        self.depths = [(len(line) - len(line.lstrip())) // 4 for line in lines] + [0]
        self.lines = [line.strip() for line in lines] + ["done"]
        self.holds = holds

    def check(self, problem, policy):
        """Follow every run, and assert that the text does what the policy does. None gives up."""
        todo = [(self._next_action(0, None), problem.initial)]
        seen = set(todo)
        while todo:
            place, state = todo.pop()
            if problem.is_goal(state):
                assert self.lines[place] == "done", (place, state)
                continue
            action, retry = policy(state), re.fullmatch("repeat (.*) until (.*)", self.lines[place])
            written = retry[1] if retry else self.lines[place]
            assert written == ("give up" if action is None else str(action)), (place, state)
            for outcome in () if action is None else problem.results(state, action):
                sight = state, action, outcome
                again = retry and not self._test(retry[2], sight)
                pair = place if again else self._next_action(self._after(place), sight), outcome
                if pair not in seen:
                    seen.add(pair)
                    todo.append(pair)

    def _next_action(self, place, sight):
        for _ in self.lines:
            line = self.lines[place]
            if test := re.fullmatch("(?:if|elif) (.*):", line):
                passed = self._test(test[1], sight)
                other = self._past_block(place)
                if passed or self._is_alternative(other, self.depths[place]):
                    place = place + 1 if passed else other
                else:
                    place = self._after(other - 1)
            elif line.startswith("until "):
                done = self._test(line.removeprefix("until "), sight)
                place = self._after(place) if done else self._opening(place)
            elif line.startswith("goto "):
                place = self.lines.index(f"{line.removeprefix('goto ')}:")
            elif re.fullmatch(r"else:|repeat:|L\d+:", line):
                place += 1
            else:
                return place
        raise AssertionError("the text loops without acting")

    def _test(self, condition, sight):
        return any(
            all(self.holds(test, *sight) for test in option.split(" and "))
            for option in condition.split(" or ")
        )

    def _after(self, place):
        """Where a run goes when this line is done: never into another arm of an `if` around it."""
        depth, place = self.depths[place], place + 1
        while self.lines[place].startswith(("elif ", "else:")):
            assert self.depths[place] < depth
            place = self._past_block(place)
        return place

    def _past_block(self, place):
        end = place + 1
        while self.depths[end] > self.depths[place]:
            end += 1
        assert end > place + 1, "an empty block"
        return end

    def _is_alternative(self, place, depth):
        return self.depths[place] == depth and self.lines[place].startswith(("elif ", "else:"))

    def _opening(self, place):
        start = place - 1
        while self.depths[start] > self.depths[place]:
            start -= 1
        assert self.lines[start] == "repeat:"
        return start
