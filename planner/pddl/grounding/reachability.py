"""Finds the facts and actions that can be reached if nothing is ever deleted.

Each action, conditional effect and derived predicate becomes a Datalog rule, and the rules run to
their fixpoint, each on the new facts only. A rule may ask for less than its condition does, never
for more: conditions are evaluated exactly later, on the instances found here.
"""

from collections import defaultdict, deque
from collections.abc import Iterator

from planner.pddl.errors import MAX_GROUND_ACTIONS
from planner.pddl.grounding.joins import (
    Crowded,
    Join,
    Operand,
    Relation,
    batches,
    covering,
    filler,
    too_many,
)
from planner.pddl.reading.syntax import (
    Change,
    Increase,
    Junction,
    LiftedTask,
    Literal,
    Quantified,
    Row,
    Schema,
    Update,
    Variables,
    When,
    conjuncts,
    fluents,
)
from planner.pddl.reading.tokens import Group
from planner.support.limits import Limits

MAX_JOINED = 40  # planning a join is cubic in its atoms, and leaving some out is safe


class Reachability:
    """The fixpoint. `rules` has the rule of each schema, whose `rows` are its arguments.

    It raises `Crowded` if the actions, or the rows of a join, are more than `room`.
    """

    def __init__(self, task: LiftedTask, limits: Limits, room: int | None = None) -> None:
        self.limits, self.room = limits, room
        self.relations: defaultdict[str, Relation] = defaultdict(lambda: Relation(limits))
        self.fluents = fluents(task.actions).union(task.levels)
        self.agenda: deque[DatalogRule] = deque()
        self._all_rules: list[DatalogRule] = []
        self.helpers: list[str] = []  # predicates that stand for parts of conditions
        self._updates: dict[Update, Literal] = {}
        for predicate, facts in task.initial.items():
            for batch in batches(list(facts), limits):
                self.relations[predicate].add(batch)
        self.rules = {schema: self._translate(schema) for schema in task.axioms + task.actions}
        instances = 0
        while self.agenda:
            limits.check()
            rule = self.agenda.popleft()
            found = rule.fire()
            if rule.is_action:
                instances += found
            if room is not None and instances > room:
                raise Crowded
            if max(instances, len(rule.rows)) > MAX_GROUND_ACTIONS:
                raise too_many(rule.place)

    def updates(self) -> dict[Update, set[Row]]:
        """For each update of a function, the values of its variables with which it may be made."""
        return {update: self.relations[x.predicate].facts for update, x in self._updates.items()}

    def never_deleted(self, initial: dict[str, set[Row]]) -> dict[str, set[Row]]:
        """The initial facts that stay true."""
        kept = {name: set(rows) if name in self.fluents else rows for name, rows in initial.items()}
        for rule in self._all_rules:
            for head in rule.heads:
                candidates = kept.get(head.predicate)
                if head.positive or not candidates:
                    continue
                arguments = filler(head.terms, rule.variables)
                for batch in batches(rule.rows, self.limits):
                    if candidates:
                        candidates.difference_update(map(arguments, batch))
        return kept

    def _translate(self, schema: Schema) -> "DatalogRule":
        """The rule of an action or an axiom. Its `when` and `forall` get rules of their own."""
        types, place, heads = schema.parameters, schema.place, []
        body = self._relax(schema.condition, types, place)
        if schema.only is not None:
            body.insert(0, self._helper(schema.only[0]))
            self.fluents.remove(body[0].predicate)
            self.relations[body[0].predicate].add(sorted(schema.only[1]))
        for part in self._branches(schema.effect):
            if isinstance(part, Literal):
                heads.append(part)
            else:
                self._add_nested_effect(part, body, types, place)
        rule = self._add_rule(heads, body, types, place)
        rule.is_action = place.head == ":action"
        return rule

    def _add_nested_effect(
        self, effect: Change, body: list[Literal], types: Variables, place: Group
    ) -> None:
        if isinstance(effect, Quantified):
            types, place = types | effect.variables, effect.place
        elif isinstance(effect, When):
            body = body + self._relax(effect.condition, types, place)
        else:
            return
        parts = list(self._branches(effect.body))
        heads = [part for part in parts if isinstance(part, Literal)]
        if heads:
            self._add_effect_rules(heads, body, types, place)
        for part in parts:
            self._add_nested_effect(part, body, types, place)

    def _add_effect_rules(
        self, heads: list[Literal], body: list[Literal], types: Variables, place: Group
    ) -> None:
        """Add a rule, and another for the atoms that no variable links to the heads."""
        linked = {term for head in heads for term in head.terms if term[0] == "?"}
        size = -1
        while size < len(linked):
            self.limits.check()
            size = len(linked)
            for atom in body:
                if not linked.isdisjoint(atom.terms):
                    linked.update([term for term in atom.terms if term[0] == "?"])
        near = [atom for atom in body if not linked.isdisjoint(atom.terms)]
        far = [atom for atom in body if linked.isdisjoint(atom.terms)]
        if any(term[0] == "?" for atom in far for term in atom.terms):
            flag = self._helper(())
            self._add_rule([flag], far, _used(types, far), place)
            far = [flag]
        self._add_rule(heads, near + far, _used(types, heads + near), place)

    def _relax(self, condition: Change, types: Variables, place: Group) -> list[Literal]:
        """Literals that follow from the condition: atoms, and negations of static atoms."""
        body = []
        for part in conjuncts(condition):
            if isinstance(part, Literal):
                if part.positive or part.predicate not in self.fluents:
                    body.append(part)
            elif isinstance(part, Junction):
                options = [self._relax(option, types, place) for option in part.parts]
                if part.conjunctive:
                    body += [literal for option in options for literal in option]
                elif all(options):
                    body.append(self._one_of(options, types, types, place))
            elif isinstance(part, Quantified) and not part.universal:
                inner = types | part.variables
                option = self._relax(part.body, inner, part.place)
                body.append(self._one_of([option], types, inner, part.place))
        return body

    def _one_of(
        self, options: list[list[Literal]], outer: Variables, types: Variables, place: Group
    ) -> Literal:
        """An atom that holds if an option does, over the variables that every option binds."""
        options = [_without_loose_negations(option) for option in options]
        bound = [_used(outer, option) for option in options]
        head = self._helper(tuple([name for name in outer if all(name in b for b in bound)]))
        for option in options:
            self._add_rule([head], option, _used(types, option), place)
        return head

    def _branches(self, effect: Change) -> Iterator[Change]:
        """The parts of an effect below its `and` and `oneof`, which are alike when relaxed."""
        todo = [effect]
        while todo:
            part = todo.pop()
            if isinstance(part, Junction):
                todo += part.parts
            elif isinstance(part, Update):
                if part not in self._updates:
                    self._updates[part] = self._helper(part.terms)
                yield self._updates[part]
            elif not isinstance(part, Increase):
                yield part

    def _helper(self, variables: Row) -> Literal:
        name = f"helper {len(self.helpers)}"
        self.helpers.append(name)
        self.fluents.add(name)
        return Literal(name, variables)

    def _add_rule(
        self, heads: list[Literal], body: list[Literal], types: Variables, place: Group
    ) -> "DatalogRule":
        self.limits.check()
        self._all_rules.append(DatalogRule(self, heads, body, types, place))
        return self._all_rules[-1]


class DatalogRule:
    """Derives its positive heads for all values of its variables that satisfy its body.

    It sleeps until each atom of the body has some match. Each row is found exactly once, since the
    new matches of one operand are joined only with what the others have already handed in.
    """

    def __init__(
        self,
        owner: Reachability,
        heads: list[Literal],
        body: list[Literal],
        types: Variables,
        place: Group,
    ) -> None:
        self.heads = heads
        self.variables = tuple(types)
        self.place = place
        self.rows: list[Row] = []
        self.is_action = False
        self._owner = owner
        relations = owner.relations
        atoms, self._awaited, self._exclusions = [], [], []
        for literal in body:
            if not literal.positive:
                self._exclusions.append((literal, relations[literal.predicate].facts))
            elif types.keys().isdisjoint(literal.terms):
                self._awaited.append(literal)
            else:
                atoms.append(literal)
        del self._exclusions[MAX_JOINED:]
        atoms.sort(key=lambda atom: atom.predicate in owner.fluents)
        self._operands = [
            Operand(atom, relations[atom.predicate], types, atom.predicate not in owner.fluents)
            for atom in covering(atoms[:MAX_JOINED], types)
        ]
        self._adds = [
            (relations[predicate], filler(terms, self.variables))
            for predicate, terms in dict.fromkeys(
                (x.predicate, x.terms) for x in heads if x.positive
            )
        ]
        self._joins: dict[Operand, Join] = {}
        self._started = self._queued = False
        for operand in self._operands:
            operand.view.watchers.append(self._wake)
        self._wake()

    def _wake(self) -> None:
        if not self._queued:
            self._queued = True
            self._owner.agenda.append(self)

    def fire(self) -> int:
        """Catch up with the facts, and return the number of new rows."""
        self._queued = False
        limits = self._owner.limits
        if self._started:
            rows = []
            for operand in self._operands:
                if operand.seen < len(operand.view.rows):
                    fresh = operand.view.rows[operand.seen :]
                    operand.seen += len(fresh)
                    rows += self._join_from(operand).run(fresh, limits)
        elif self._is_ready():
            self._started = True
            for operand in self._operands:
                operand.seen = len(operand.view.rows)
            rows = self._join((), self._operands).run([()], limits)
        else:
            return 0
        self.rows += rows
        for batch in batches(rows, limits):
            for relation, arguments in self._adds:
                limits.check()
                relation.add(map(arguments, batch))
        return len(rows)

    def _is_ready(self) -> bool:
        while self._awaited:
            atom = self._awaited[-1]
            relation = self._owner.relations[atom.predicate]
            if atom.terms not in relation.facts:
                watchers = relation.view(atom.terms, (), {}).watchers
                if self._wake not in watchers[-1:]:
                    watchers.append(self._wake)
                return False
            self._awaited.pop()
        return all(operand.view.rows for operand in self._operands)

    def _join_from(self, first: Operand) -> Join:
        if first not in self._joins:
            others = [operand for operand in self._operands if operand is not first]
            self._joins[first] = self._join(first.variables, others)
        return self._joins[first]

    def _join(self, given: Row, operands: list[Operand]) -> Join:
        return Join(given, operands, self._exclusions, self.variables, self.place, self._owner.room)


def _used(types: Variables, body: list[Literal]) -> Variables:
    terms = {term for literal in body for term in literal.terms}
    return {name: members for name, members in types.items() if name in terms}


def _without_loose_negations(body: list[Literal]) -> list[Literal]:
    """Drops negations over variables that no atom binds: they would have to be enumerated."""
    bound = {term for literal in body if literal.positive for term in literal.terms}
    return [x for x in body if all(term in bound or term[0] != "?" for term in x.terms)]
