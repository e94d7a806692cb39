"""Runs a plan's printed text, be it a program or a tree. It shares no code with what prints it."""

import re

TREE_HEADING = "until the goal holds, take the first action that fits:"


def written_out(text):
    """The lines without comments, and with the block of each `for each` written for each value."""
    text = re.sub(r",\n +", ", ", text) if "for each" in text else text
    lines, done = [line.partition("  # ")[0] for line in text.splitlines()][::-1], []
    while lines:
        line = lines.pop()
        if not (loop := re.fullmatch(r"( *)for each (\w) in (.*):", line)):
            done.append(line)
            continue
        body = []
        while lines and lines[-1].startswith(loop[1] + " "):
            body.append(lines.pop()[4:])
        for value in reversed([x for item in loop[3].split(", ") for x in _values(item)]):

            def filled(slot, value=value):
                return str(int(value) + int(slot[1])) if slot[1] else value

            lines += [re.sub(rf"\{{{loop[2]}([-+]\d+)?\}}", filled, x) for x in reversed(body)]
    return done


def _values(item):
    if not (span := re.fullmatch(r"(\d+)\.\.(\d+)( sorted as text)?", item)):
        return [item]
    first, last = int(span[1]), int(span[2])
    step = 1 if first < last else -1
    values = list(map(str, range(first, last + step, step)))
    return sorted(values) if span[3] else values


def passes(condition, holds):
    """Whether "a or b and (c or d)" is true, where `holds` decides each of its tests."""
    groups = re.findall(
        r"(?:^| and )\((?!or |not |and )((?:(?! and ).)* or (?:(?! and ).)*)\)(?=$| and )",
        condition,
    )
    for group in groups if " and " in condition else ():
        condition = condition.replace(f"({group})", str(passes(group, holds)))
    return any(
        all(x in ("True", "otherwise") or (x != "False" and holds(x)) for x in part.split(" and "))
        for part in condition.split(" or ")
    )


def tree_action(lines, holds):
    """The first action that a reader of a tree comes to, who skips what each failed test heads."""
    assert lines[0] == TREE_HEADING
    skipped = None
    for line in lines[1:]:
        depth = len(line) - len(line.lstrip())
        if skipped is not None and depth > skipped:
            continue
        found = re.fullmatch(r"(?:if (.*?)|otherwise):(?: (.*))?", line.strip())
        skipped = depth if found and found[1] and not passes(found[1], holds) else None
        if skipped is None and (not found or found[2]):
            return found[2] if found else line.strip()
    raise AssertionError("no action fits")


def reached(problem, policy):
    """Each state that is no goal on the policy's runs, with its action. None gives up."""
    todo, seen = [problem.initial], {problem.initial}
    for state in todo:
        if not problem.is_goal(state):
            yield state, (action := policy(state))
            fresh = [] if action is None else dict.fromkeys(problem.results(state, action))
            todo += [outcome for outcome in fresh if outcome not in seen]
            seen.update(fresh)


class Program:
    """`holds(test, state, action, outcome)` decides a condition that has no "and" or "or" in it."""

    def __init__(self, text, holds):
        lines = [line for line in written_out(text) if not line.startswith("# ")]
        self.tree = lines if lines[0] == TREE_HEADING else None
        self.depths = [(len(line) - len(line.lstrip())) // 4 for line in lines] + [0]
        self.lines = [line.strip() for line in lines] + ["done"]
        self.holds = holds

    def check(self, problem, policy):
        """Follow every run, and assert that the text does what the policy does. None gives up."""
        if self.tree:
            for state, action in reached(problem, policy):
                written = tree_action(self.tree, lambda x, at=state: self.holds(x, None, None, at))
                assert written == ("give up" if action is None else str(action)), state
            return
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
