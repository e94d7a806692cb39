"""Reads the sections of a domain and a problem into a `LiftedTask`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from planner.pddl.errors import PddlError
from planner.pddl.reading import unsupported
from planner.pddl.reading.formulas import FormulaReader, is_temporal
from planner.pddl.reading.names import COMMENT_MARKS, Names, group_at, show, unexpected
from planner.pddl.reading.numbers import number
from planner.pddl.reading.objective import OBJECTIVE, read_objective
from planner.pddl.reading.requirements import check_requirements
from planner.pddl.reading.start import InitialSections, with_draw
from planner.pddl.reading.strata import stratify
from planner.pddl.reading.syntax import (
    NOTHING,
    LiftedTask,
    Literal,
    Schema,
    Variables,
    fluents,
)
from planner.pddl.reading.tokens import Group, SourceText, read_groups
from planner.support.limits import Limits
from planner.support.wording import suggestion

_ANYWHERE = (":requirements", ":types", ":constants", ":objects", ":timeless", ":constraints")
_SECTIONS = {
    "domain": (*_ANYWHERE, ":predicates", ":functions", ":action", ":derived"),
    "problem": (*_ANYWHERE, ":domain", ":init", ":goal", *OBJECTIVE),
}
_ACTION_KEYS = (":parameters", ":vars", ":precondition", ":effect", ":observe")
_PLURALS = {":preconditions": ":precondition", ":effects": ":effect"}


def read_task(
    domain: Group, problem: Group, names: Names, wanted: Mapping[str, Group] = {}
) -> LiftedTask:
    """The task. `wanted` has more requirements, by their texts, each in a section of its own."""
    sections: defaultdict[str, list[Group]] = defaultdict(list)
    for definition in (domain, problem):
        _collect_sections(definition, sections, names)
    for section in sections[":domain"]:
        if _words(section) not in ("", _name(domain)):
            cause = f"the problem is for the domain {show(_words(section))}"
            names.warn(f"{cause}, but the domain is {show(_name(domain))}", section, 1)
    _declare(sections, domain, names)
    formulas = FormulaReader(names, read_objective(sections, names))
    axioms = [_axiom(section, formulas) for section in sections[":derived"]]
    actions, without_odds = [], set()
    for section in sections[":action"]:
        before = formulas.oneofs
        actions.append(_action(section, formulas))
        if formulas.oneofs > before:
            without_odds.add(actions[-1].name)
    start = InitialSections(sections[":timeless"] + sections[":init"], formulas)
    initial = dict(start.facts)
    section = _goal_section(problem, sections[":goal"])
    goal = _goal(section, sections[":constraints"], formulas, wanted)
    initial["="] = {(name, name) for name in (*names.objects, *names.undeclared_objects)}
    if names.types_as_predicates:
        for kind in names.types_as_predicates - fluents(actions):
            initial.setdefault(kind, set()).update([(name,) for name in names.members_of((kind,))])
    task = LiftedTask(
        domain_name=_name(domain),
        problem_name=_name(problem),
        actions=actions,
        axioms=axioms,
        levels=stratify(axioms, names.limits),
        initial=initial,
        values=start.values,
        has_costs=False,
        timeless=start.timeless,
        clauses=start.clauses,
        maximizes_chance=formulas.objective.wants_goal,
        rewards=formulas.objective.rewards,
        zeroed=formulas.objective.counters,
        without_odds=frozenset(without_odds),
        **goal,
    )
    if formulas.updates or formulas.objective.metric:
        from planner.pddl.reading.metric import with_costs

        task = with_costs(task, formulas)
    if not sections[":goal"] and not (task.rewards and task.rewards.weight):
        raise problem.error("the problem has no :goal")
    if start.draws:
        task = with_draw(task, start.draws, sections[":init"][0], names)
    for section in sections[":requirements"]:
        check_requirements(section, task, names)
    if names.undeclared:
        from planner.pddl.reading.undeclared import check_undeclared

        check_undeclared(task, names)
    return task


def _kind(definition: Group) -> str:
    wanted = "(domain NAME) or (problem NAME)"
    kind = group_at(definition, 1, wanted).head.removeprefix(":")
    if kind not in _SECTIONS:
        raise unexpected(definition, 1, wanted)
    return kind


def _name(definition: Group) -> str:
    return _words(group_at(definition, 1, "a name"))


def _words(title: Group) -> str:
    for index, item in enumerate(title):
        if isinstance(item, Group):
            raise unexpected(title, index, "a name")
    return " ".join(map(str, title[1:]))


def find_definitions(sources: Sequence[SourceText], names: Names) -> tuple[Group, Group]:
    """The domain and the problem, from two texts or from one with both."""
    files = [_definitions_in(source, names) for source in sources]
    domains, problems = files[0]["domain"], files[-1]["problem"]
    if not domains and not problems:
        raise files[0]["problem"][0].error(
            f"this file holds the problem and {sources[1].name} the domain: give the domain first"
        )
    if not domains:
        raise files[0]["problem"][0].error("expected a domain, but this file holds only a problem")
    if not problems:
        hint = "; give the problem file too" if len(files) == 1 else ""
        raise files[-1]["domain"][0].error(
            f"expected a problem, but this file holds only a domain{hint}"
        )
    for found in (domains, problems):
        if len(found) > 1:
            raise found[1].error(f"a second {_kind(found[1])}: put each in a file of its own")
    for other in (*files[-1]["domain"], *files[0]["problem"]):
        if other not in (domains[0], problems[0]):
            cause = f"this {_kind(other)} is ignored: that of the other file is read"
            names.warn(cause, other, advice=True)
    return domains[0], problems[0]


def _definitions_in(source: SourceText, names: Names) -> dict[str, list[Group]]:
    top = read_groups(source, names.limits)
    found: dict[str, list[Group]] = {"domain": [], "problem": []}
    stray, misplaced = None, []
    for index, item in enumerate(top):
        head = item.head if isinstance(item, Group) else item
        if isinstance(item, Group) and head == "define":
            found[_kind(item)].append(item)
        elif head.startswith(":"):
            raise top.error(
                f"{show(item)} stands outside (define ...); is there a ')' too many before it?",
                index,
            )
        elif isinstance(item, Group) and Group in map(type, item):
            misplaced.append(index)
        elif head != "in-package" and stray is None:
            stray = index
    if not found["domain"] and not found["problem"]:
        if not top:
            raise PddlError("the file is empty: expected (define ...)", source.name, 1, 1)
        raise unexpected(top, stray or 0, "(define ...)")
    for index in misplaced:
        names.slip(f"{show(top[index])} stands outside (define ...)", top, index)
    if stray is not None:
        names.warn("text outside (define ...) is ignored", top, stray)
    return found


def _collect_sections(
    definition: Group, sections: defaultdict[str, list[Group]], names: Names
) -> None:
    kind = _kind(definition)
    for index in range(2, len(definition)):
        item = definition[index]
        if isinstance(item, str) and item.startswith(COMMENT_MARKS):
            raise definition.error(f"a comment starts with ';', not with {show(item)}", index)
        if isinstance(item, str) or not (item.head.startswith(":") or item.head == "domain"):
            raise definition.error(
                f"expected a section such as (:{'action' if kind == 'domain' else 'init'} ...), "
                f"not {show(item)}; is there a ')' too many before it?",
                index,
            )
        head = ":" + item.head.removeprefix(":")
        if head in _SECTIONS[kind] or head in OBJECTIVE:
            sections[head].append(item)
        elif head == ":hidden":
            cause = "the section :hidden is ignored: the plan is for every initial state"
            names.warn(cause, item, advice=True)
        elif head == ":length":
            names.warn(f"the section {head} is ignored", item)
        elif head not in unsupported.KEYWORDS:
            cause = f"a {kind} has no section {show(head)}"
            raise item.error(cause + (suggestion(head, _SECTIONS[kind]) or unsupported.UNKNOWN), 0)
        elif not all(map(_is_empty, item[1:])):
            raise unsupported.refusal(unsupported.KEYWORDS[head], item)


def _is_empty(item: Group | str) -> bool:
    return item in ("nil", [], ["and"])


def _declare(sections: defaultdict[str, list[Group]], domain: Group, names: Names) -> None:
    names.declare_types(sections[":types"])
    for section in sections[":constants"] + sections[":objects"]:
        names.declare_objects(section, domain)
    for section in sections[":predicates"]:
        for index, item in enumerate(section[1:], 1):
            if isinstance(item, str) and item[0].isalpha():
                names.warn(f"the predicate {show(item)} lacks its brackets", section, index)
                names.declare_predicate(section.bracketed(item))
            elif item and not (isinstance(item, Group) and item.head == "="):
                names.declare_predicate(_signature(section, index, "a predicate"))
    for section in sections[":derived"]:
        head = _signature(section, 1, "a predicate")
        if head.head not in names.arities:
            names.undeclared["derived predicate", head.head] = head, 0
        names.declare_predicate(head)
        names.derived.add(head.head)
    for section in sections[":functions"]:
        for index, item in enumerate(section):
            if isinstance(item, Group):
                names.declare_function(_signature(section, index, "a function"))


def _signature(section: Group, index: int, wanted: str) -> Group:
    group = group_at(section, index, f"{wanted} in brackets")
    if not group.head or group.head[0] in ":?":
        raise unexpected(section, index, wanted)
    if group.head == "=":
        raise group.error("equality is built in, and cannot be declared")
    return group


def _axiom(section: Group, formulas: FormulaReader) -> Schema:
    if len(section) != 3:
        raise section.error("':derived' takes a predicate and one condition")
    head = group_at(section, 1, "a predicate")
    terms = formulas.names.variables(head, 1, head=True)
    parameters: Variables = {}
    for name, members in terms:
        if name[0] == "?":
            parameters[name] = parameters[name] & members if name in parameters else members
            formulas.ranges[name] = members
    body = formulas.condition(section, 2, {name: name for name in parameters})
    atom = Literal(head.head, tuple([name for name, _ in terms]))
    return Schema(head.head, parameters, body, atom, section)


def _action(section: Group, formulas: FormulaReader) -> Schema:
    name = section[1] if len(section) > 1 else ":"
    if not isinstance(name, str) or name[0] in ":?":
        raise section.error("this action needs a name", 1)
    formulas.owner = f"the action {show(name)}"
    places = _action_parts(section)
    parameters: Variables = {}
    for key in (":parameters", ":vars"):
        if key in places and not _is_empty(section[places[key]]):
            group = group_at(section, places[key], "a list of variables")
            for variable, members in formulas.names.variables(group):
                if variable in parameters:
                    raise group.error(f"the variable {show(variable)} is declared twice")
                parameters[variable] = formulas.ranges[variable] = members
    scope = {variable: variable for variable in parameters}
    condition, effect = places.get(":precondition"), places.get(":effect")
    schema = Schema(
        name,
        parameters,
        formulas.condition(section, condition, scope) if condition else NOTHING,
        formulas.effect(section, effect, scope) if effect else NOTHING,
        section,
    )
    if ":observe" in places and not _is_empty(section[places[":observe"]]):
        schema.observed = formulas.observed(section, places[":observe"], scope)
    return schema


def _action_parts(section: Group) -> dict[str, int]:
    """The index of what follows each keyword. A keyword with nothing after it is left out."""
    places: dict[str, int] = {}
    index = 2
    while index < len(section):
        key = section[index]
        if not isinstance(key, str) or key[0] != ":":
            if section[index - 2] == ":observe" and number(key) is not None:
                raise unsupported.refusal(unsupported.NOISE, section, index)
            error = unexpected(section, index, "':parameters', ':precondition' or ':effect'")
            several = isinstance(key, Group) and index > 2 and not key.head.startswith(":")
            hint = "; write (and ...) around several parts" if several else ""
            raise section.error(error.cause + hint, index)
        key = _PLURALS.get(key, key)
        empty = index + 1 < len(section) and _is_empty(section[index + 1])
        if key in unsupported.KEYWORDS:
            if not empty:
                raise unsupported.refusal(unsupported.KEYWORDS[key], section, index)
            index += 2
            continue
        if key not in _ACTION_KEYS:
            cause = f"an action has no part {show(key)}"
            raise section.error(
                cause + (suggestion(key, _ACTION_KEYS) or unsupported.UNKNOWN), index
            )
        if key in places:
            raise section.error(f"this action has a second {key}", index)
        index += 1
        if index < len(section) and (isinstance(section[index], Group) or section[index][0] != ":"):
            places[key] = index
            index += 1
    return places


def _goal(
    goal: Group, constraints: list[Group], formulas: FormulaReader, wanted: Mapping[str, Group]
) -> dict[str, Any]:
    """The fields of a `LiftedTask` that say which runs succeed."""
    is_timed = any(is_temporal(group, formulas.names) for group in goal.groups())
    fields = {"goal": NOTHING if is_timed else formulas.condition(goal, 1, {})}
    sections = [x for x in constraints if not all(map(_is_empty, x[1:]))]
    sections = [goal, *sections] if is_timed else sections
    if not sections and not wanted:
        return fields
    from planner.pddl.reading.temporal import TemporalReader

    reader = TemporalReader(formulas)
    stated = list({text: 0 for section in sections for text in reader.read_conjuncts(section)})
    for text, section in wanted.items():
        reader.read(section, 1, text)
    return {**fields, "stated": stated, "requirements": reader.requirements, "tests": reader.tests}


def _goal_section(problem: Group, goals: list[Group]) -> Group:
    if not goals:
        return read_groups(SourceText("<goal>", "(:goal (or))"), Limits())[0]  # type: ignore[return-value]
    if len(goals) > 1:
        raise goals[1].error("the problem has a second :goal")
    if len(goals[0]) > 2:
        error = unexpected(goals[0], 2, "the end of the :goal")
        raise goals[0].error(error.cause + "; write (and ...) around several parts", 2)
    if len(goals[0]) == 1:
        goals[0].append(Group())
    return goals[0]
