"""Reads conditions, effects and costs, and checks every name in them."""

from operator import contains

from planner.factored.ground import Signature, jointly, labeled
from planner.pddl.errors import MAX_FORMULA_DEPTH, MAX_VARIABLES
from planner.pddl.reading import unsupported
from planner.pddl.reading.names import Members, Names, group_at, show, unexpected
from planner.pddl.reading.numbers import number, probabilities
from planner.pddl.reading.objective import TIME, UPDATES, Objective, function_name
from planner.pddl.reading.syntax import (
    COMPARISONS,
    NOTHING,
    Amount,
    Change,
    Comparison,
    Formula,
    Junction,
    Literal,
    Quantified,
    Update,
    Variables,
    When,
)
from planner.pddl.reading.tokens import Group
from planner.support.wording import suggestion

Scope = dict[str, str]  # from a variable as written to its unique name
# Where a branch stands, or None if nothing happens in it; its chance; and its label.
Branch = tuple[tuple[Group, int] | None, float, str | None]

INIT, METRIC = ":init", ":metric"
_CONNECTIVES = frozenset(("and", "or", "not", "imply", "implies", "forall", "exists"))
_CHOICES = frozenset(("oneof", "labeled-oneof", "probabilistic"))
_ARITHMETIC = ("+", "-", "*", "/")
_SIGNS = dict.fromkeys(COMPARISONS, "a condition") | dict.fromkeys(_ARITHMETIC, "a number")
_NUMERIC = _SIGNS | dict.fromkeys(UPDATES, "an effect")
_RESERVED = _CONNECTIVES | _CHOICES | {"when"}


class FormulaReader:
    """Turns groups into formulas and effects. Without an `objective`, every step costs 1."""

    def __init__(self, names: Names, objective: Objective | None) -> None:
        self.names = names
        self.objective = objective or Objective()
        self.owner = INIT  # what the effects being read belong to, as messages call it
        self.ranges: dict[str, Members] = {}  # of the variables in scope, by their unique names
        self.undrawn: list[tuple[Literal, Group]] = []  # what draws in :init say is false
        self.oneofs = 0  # how many have been read
        self.read: set[str] = set()  # the functions whose values are used
        self.drawn: set[str] = set()  # those to which draws in :init give values
        # Each stands in its effect as an empty `and`, until the metric says what it comes to.
        self.updates: list[tuple[Update, Junction]] = []
        self._renamed = 0

    def condition(
        self, parent: Group, index: int, scope: Scope, positive: bool = True, depth: int = 0
    ) -> Formula:
        """The item at the index, or its negation, with `not` pushed down to the atoms."""
        conjunctive: bool | None = None
        parts: list[Formula] = []
        todo = [(parent, index, positive)]
        while todo:
            self.names.limits.check()
            parent, index, positive = todo.pop()
            group = self.group_or_atom(parent, index, "a condition", depth)
            head = self.operator(group)
            if head == "not":
                expect_parts(group, 1, "one condition")
                todo.append((group, 1, not positive))
            elif head in ("and", "or", "imply", "implies") or not group:
                kind = (head in ("and", "")) == positive
                if conjunctive is None:
                    conjunctive = kind
                if kind != conjunctive:
                    parts.append(self.condition(parent, index, scope, positive, depth + 1))
                elif head.startswith("impl"):
                    expect_parts(group, 2, "two conditions")
                    todo += [(group, 2, positive), (group, 1, not positive)]
                else:
                    todo += [(group, i, positive) for i in range(len(group) - 1, 0, -1)]
            elif head in ("forall", "exists"):
                variables, inner = self.quantify(group, scope)
                body = self.condition(group, 2, inner, positive, depth + 1)
                parts.append(_quantified((head == "forall") == positive, variables, body, group))
            elif head in COMPARISONS and (
                self._is_numeric(group) or (head[0] in "<>" and head not in self.names.arities)
            ):
                parts.append(self._comparison(group, scope, positive))
            else:
                parts.append(self.literal(group, scope, positive, "a condition"))
        # Literals first: they often settle a junction before its other parts are looked at.
        parts.sort(key=lambda part: not isinstance(part, Literal))
        return parts[0] if len(parts) == 1 else Junction(bool(conjunctive), tuple(parts))

    def effect(self, parent: Group, index: int, scope: Scope, depth: int = 0) -> Change:
        parts: list[Change] = []
        todo = [(parent, index)]
        while todo:
            self.names.limits.check()
            group = self.group_or_atom(*todo.pop(), "an effect", depth)
            head = self.operator(group)
            if head == "and" or not group:
                todo += [(group, i) for i in range(len(group) - 1, 0, -1)]
            elif head in _CHOICES:
                parts.append(self._choice(group, scope, depth + 1))
            elif self.owner == INIT and head == "=" and self._is_numeric(group):
                parts.append(update := self._update("assign", group, scope))
                self.drawn.add(update.target.predicate)
            elif self.owner == INIT:
                fact = self._assignment(group, scope)
                parts += [fact] if fact.positive else []
                self.undrawn += [] if fact.positive else [(fact, group)]
            elif head == "when":
                expect_parts(group, 2, "a condition and an effect")
                condition = self.condition(group, 1, scope, True, depth + 1)
                parts.append(When(condition, self.effect(group, 2, scope, depth + 1)))
            elif head == "forall":
                variables, inner = self.quantify(group, scope)
                body = self.effect(group, 2, inner, depth + 1)
                parts.append(_quantified(True, variables, body, group))
            elif head in UPDATES and self._is_numeric(group):
                self.updates.append((self._update(head, group, scope), Junction(True, ())))
                parts.append(self.updates[-1][1])
            else:
                parts.append(self._assignment(group, scope))
        return parts[0] if len(parts) == 1 else Junction(True, tuple(parts))

    def observed(self, parent: Group, index: int, scope: Scope) -> list[Literal]:
        """The atoms of an :observe: one, or several with or without `and`."""
        atoms, todo = [], [(parent, index)]
        while todo:
            group = self.group_or_atom(*todo.pop(), "an atom")
            head = self.operator(group)
            if head in ("and", "not") or not group.head:
                todo += [(group, i) for i in reversed(range(bool(head), len(group)))]
            elif head in _CHOICES or head == "noisy" or number(group.head) is not None:
                raise unsupported.refusal(unsupported.NOISE, group)
            elif head in _RESERVED:
                raise group.error(f"an :observe lists atoms, and '{head}' cannot stand in it")
            else:
                atoms.append(self.literal(group, scope, True, ":observe"))
        return atoms

    def literal(self, group: Group, scope: Scope, positive: bool, where: str) -> Literal:
        head, names = group.head, self.names
        if names.arities.get(head) != len(group) - 1 or Group in map(type, group):
            self._check_unusual_atom(group, where)
        terms = self.terms(group, scope)
        self._check_types(group, terms, names.argument_ranges.get(head, []))
        return Literal(head, terms, positive)

    def function(self, group: Group, scope: Scope, *, tolerated: bool = False) -> Literal:
        """A function with its arguments. A wrong number of them is a slip if `tolerated`."""
        terms = self.terms(group, scope)
        self.names.check_function(group, tolerated=tolerated)
        self._check_types(group, terms, self.names.function_ranges.get(group.head, []))
        return Literal(group.head, terms)

    def _check_types(self, atom: Group, terms: tuple[str, ...], ranges: list[Members]) -> None:
        """Refuse an argument that cannot be of its declared type, as when two are swapped."""
        if all(map(contains, ranges, terms)):
            return
        for index, (wanted, term) in enumerate(zip(ranges, terms, strict=False), 1):
            if term in self.ranges:
                fits = self.ranges[term].meets(wanted)
            else:
                fits = term in wanted or term not in self.names.objects
            if not fits:
                cause = f"{show(atom[index])} is not of the type that {show(atom.head)} declares"
                self.names.slip(f"{cause} here", atom, index)

    def terms(self, group: Group, scope: Scope) -> tuple[str, ...]:
        terms = []
        for index in range(1, len(group)):
            term = group[index]
            if not isinstance(term, str) or term[0] == ":" or term == "-":
                raise unexpected(group, index, "an object or a variable")
            if term in scope:
                term = scope[term]
            elif term[0] == "?":
                cause = f"the variable {show(term)} is not declared"
                raise group.error(cause + suggestion(term, scope), index)
            elif term not in self.names.objects:
                self.names.note_undeclared_object(group, index)
            terms.append(term)
        return tuple(terms)

    def operator(self, group: Group) -> str:
        """The first word; but nothing for an atom of a predicate that is named like `exists`."""
        head = group.head
        is_atom = self.names.arities.get(head) == len(group) - 1 and Group not in map(type, group)
        return "" if is_atom and head not in ("and", "or", "not") else head

    def _check_unusual_atom(self, group: Group, where: str) -> None:
        head, arities = group.head, self.names.arities
        if not head or head[0] in ":?":
            hint = "; write (and ...) around several parts" if not head and len(group) > 1 else ""
            error = unexpected(group, 0, "a predicate")
            raise group.error(error.cause + hint, 0)
        if head in _RESERVED:
            raise group.error(f"'{head}' cannot stand in {where}")
        nested = Group in map(type, group)
        if head == "=" and not nested and not self._is_numeric(group):
            expect_parts(group, 2, "two objects or variables")
            return
        if head == "!=" and not nested and head not in arities and not self._is_numeric(group):
            raise group.error("PDDL has no '!=': write (not (= ...))")
        if head == "at" and group[1:2] == ["end"] and nested and where == "a condition":
            raise unsupported.refusal(unsupported.MISPLACED, group)
        if head in unsupported.OPERATORS and not (head in ("at", "over") and _is_untimed(group)):
            # Temporal goals are often written over atoms without brackets.
            bare = not nested and any(
                word in arities and word not in self.names.objects for word in group[1:]
            )
            if nested or (head not in arities and (bare or not head[0].isalpha())):
                raise unsupported.refusal(unsupported.OPERATORS[head], group)
        if head in _NUMERIC and head not in arities and (self._is_numeric(group) or head in _SIGNS):
            raise group.error(f"({head} ...) is {_NUMERIC[head]}, and cannot stand in {where}")
        if nested:
            index = list(map(type, group)).index(Group)
            if head in arities:
                raise unexpected(group, index, f"an object or a variable in ({head} ...)")
            cause = f"{show(head)} is not a known operator"
            known = sorted(_RESERVED | unsupported.TEMPORAL_WORDS)
            raise group.error(cause + (suggestion(head, known) or unsupported.UNKNOWN), 0)
        self.names.check_predicate(group)

    def _is_numeric(self, group: Group) -> bool:
        """Whether this works on a function, and is not an atom whose name only looks so."""
        counters = self.objective.counters
        return any(
            isinstance(item, Group)
            or (
                (item in self.names.functions or item in counters)
                and item not in self.names.objects
            )
            for item in group[1:]
        )

    def group_or_atom(self, parent: Group, index: int, wanted: str, depth: int = 0) -> Group:
        """The group at the index, or one made for an atom that lacks its brackets."""
        if depth > MAX_FORMULA_DEPTH:
            cause = f"formulas are nested deeper than the limit of {MAX_FORMULA_DEPTH}"
            raise parent.error(cause, index)
        item = parent[index] if index < len(parent) else ""
        if isinstance(item, Group):
            return item
        if self.names.arities.get(item) != 0:
            raise unexpected(parent, index, f"{wanted} in brackets")
        self.names.warn(f"the atom {show(item)} lacks its brackets", parent, index)
        return parent.bracketed(item)

    def quantify(self, group: Group, scope: Scope) -> tuple[Variables, Scope]:
        expect_parts(group, 2, "a list of variables and a body")
        variables: Variables = {}
        inner = dict(scope)
        for name, members in self.names.variables(group_at(group, 1, "a list of variables")):
            self._renamed += 1
            inner[name] = f"{name} {self._renamed}"
            variables[inner[name]] = self.ranges[inner[name]] = members
        return variables, inner

    def _assignment(self, group: Group, scope: Scope) -> Literal:
        positive = group.head != "not"
        if not positive:
            expect_parts(group, 1, "one atom")
            group = self.group_or_atom(group, 1, "an atom")
        where = INIT if self.owner == INIT else "an effect" if positive else "a deletion"
        literal = self.literal(group, scope, positive, where)
        if literal.predicate == "=":
            raise group.error("an effect cannot change equality")
        if literal.predicate in self.names.derived:
            raise group.error(f"an effect cannot change the derived predicate {show(group.head)}")
        return literal

    def _choice(self, group: Group, scope: Scope, depth: int) -> Change:
        found: list[tuple[Change, float, str | None]] = []
        todo = self._branches(group)[::-1]
        while todo:
            place, chance, label = todo.pop()
            if place is None:
                found.append((NOTHING, chance, label))
                continue
            inner = self.group_or_atom(*place, "an effect", depth)
            if self.operator(inner) in _CHOICES:
                for where, share, name in reversed(self._branches(inner)):
                    todo.append((where, jointly(chance, share), labeled(label, name)))
            else:
                found.append((self.effect(*place, scope, depth), chance, label))
        parts, chances, labels = zip(*found, strict=True)
        return found[0][0] if labels == (None,) else Junction(False, parts, chances, labels)

    def _branches(self, group: Group) -> list[Branch]:
        """The branches that are possible."""
        if group.head == "probabilistic":
            places = [*[(group, index) for index in range(2, len(group), 2)], None]
            chances = zip(places, probabilities(group, self.owner, self.names), strict=True)
            return [(place, jointly(float(p), 1.0), None) for place, p in chances if p]
        if self.owner == INIT:
            raise group.error(f"in :init, '{group.head}' cannot stand inside 'probabilistic'")
        has_labels = group.head == "labeled-oneof"
        first = 2 if has_labels and group[1:] and isinstance(group[1], str) else 1
        if len(group) == first:
            raise group.error(f"'{group.head}' needs at least one outcome")
        self.oneofs += len(group) - first > 1
        branches: list[Branch] = []
        chance = 1 / (len(group) - first)
        for index in range(first, len(group)):
            item = group[index]
            if not isinstance(item, Group) or item.head != "outcome":
                branches.append(((group, index), chance, None))
            elif isinstance(item[-1], Group):
                expect_parts(item, 2, "a label and an effect")
                branches.append(((item, 2), chance, function_name(item[1]) or None))
            elif has_labels and len(item) == 2:
                branches.append((None, chance, item[-1]))
            else:
                branches.append(((group, index), chance, None))
        return branches

    def _comparison(self, group: Group, scope: Scope, positive: bool) -> Comparison:
        expect_parts(group, 2, "two numbers")
        return Comparison(tuple([self.amount(group, at, scope) for at in (1, 2)]), positive, group)

    def _update(self, operator: str, group: Group, scope: Scope) -> Update:
        expect_parts(group, 2, "a function and an amount")
        if self.owner == INIT and number(group[2]) is None:
            raise unexpected(group, 2, "a number")
        target = self._fluent(group, 1, scope, "a function")
        return Update(operator, target, self.amount(group, 2, scope), group)

    def amount(self, parent: Group, index: int, scope: Scope, depth: int = 0) -> Amount:
        """The number, the function or the arithmetic at the index."""
        item = parent[index]
        value = number(item)
        if value is not None:
            return value
        if isinstance(item, Group) and item.head in _ARITHMETIC and len(item) > 1:
            self.group_or_atom(parent, index, "a number", depth)
            operands = [self.amount(item, i, scope, depth + 1) for i in range(1, len(item))]
            return item.head, [0, *operands] if (item.head, len(operands)) == ("-", 1) else operands
        function = self._fluent(parent, index, scope, "a number or a function")
        self.read.add(function.predicate)
        return function

    def _fluent(self, parent: Group, index: int, scope: Scope, wanted: str) -> Literal:
        item, names = parent[index], self.names
        name = function_name(item)
        if name == TIME and name not in self.objective.counters and self.owner != METRIC:
            raise parent.error(f"({TIME}) can stand only in the :metric", index)
        if name in (TIME, *self.objective.counters) and not names.functions.get(name):
            return Literal(name, ())
        if isinstance(item, str) and names.functions.get(item) == 0:
            item = parent.bracketed(item)
        if isinstance(item, str) and (item in scope or item in names.objects):
            cause = unexpected(parent, index, wanted).cause
            raise parent.error(f"{cause}; object fluents are not supported", index)
        if isinstance(item, str) or not (item.head[:1].isalpha() or item.head in names.functions):
            raise unexpected(parent, index, wanted)
        if item.head not in names.functions and Group in map(type, item):
            cause = f"{show(item.head)} is no function; the operators on numbers are + - * /"
            raise item.error(cause, 0)
        names.read_functions.add((item.head, len(item) - 1))
        return self.function(item, scope)


def is_temporal(group: Group, names: Names | Signature) -> bool:
    """Whether a temporal operator heads this, and not a predicate of the same name."""
    if group.head not in unsupported.TEMPORAL_WORDS and group[:-1] != ["at", "end"]:
        return False
    last = group[-1]
    return isinstance(last, Group) or (names.arities.get(last) == 0 and last not in names.objects)


def _quantified(universal: bool, variables: Variables, body: Change, place: Group) -> Quantified:
    """One quantifier for a run of the same kind, so that one join finds and counts instances."""
    if isinstance(body, Quantified) and body.universal == universal:
        variables, body = variables | body.variables, body.body
        if len(variables) > MAX_VARIABLES:
            raise place.error(f"more variables than the limit of {MAX_VARIABLES}")
    return Quantified(universal, variables, body, place)


def _is_untimed(group: Group) -> bool:
    return len(group) != 3 or (group[1] not in ("start", "end", "all") and number(group[1]) is None)


def expect_parts(group: Group, count: int, wanted: str) -> None:
    if len(group) != count + 1:
        raise group.error(f"'{group.head}' takes {wanted}, but has {len(group) - 1} parts here")
