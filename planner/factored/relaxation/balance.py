# cython: boundscheck=False, wraparound=False, initializedcheck=False, infer_types=True
"""Relaxed plans that also produce what they consume.

The relaxation never runs out of anything. So the uses of a relaxed plan's actions are added up for
each gauge, and where the sum leaves too little, a producer joins the plan, with all that it needs.
This is a greedy answer to the linear programme of Coles, Fox, Long and Smith (LP-RPG, 2008).
"""

from collections.abc import Sequence
from math import inf
from typing import Any

from planner.factored.relaxation.repetitions import LikelyRepetitions, real
from planner.support.vectors import Ints, reals

INF = inf
MOST_REPAIRS = 4  # of one gauge: producers may feed on each other for ever
UNMET = 2.0  # steps, for each step's worth of a shortfall that no producer makes up


class Flow:
    """What an action adds to a gauge. `floor` is the least that it leaves, if it is guarded."""

    def __init__(self, action: int, gauge: int, amount: float, floor: float, lift: int) -> None:
        self.action, self.gauge, self.amount, self.floor = action, gauge, amount, floor
        self.lift = lift


class Account:
    """A gauge in the relaxed plan numbered `round`.

    What is produced must pay for what is spent under a guard, and leave the lowest `floor`. It must
    pay for all that is spent, and leave the `target`, if the goal sets one.
    """

    def __init__(self, gauge: int) -> None:
        self.gauge, self.round = gauge, 0
        self.producers: list[Flow] = []
        self.step = 0.0  # the most that one action consumes

    def open(self, round: int, value: float) -> None:
        self.round, self.repairs, self.waits = round, 0, False
        self.guarded = self.net = value
        self.floor, self.target = INF, -INF

    def shortfall(self) -> float:
        return max(self.floor - self.guarded if self.floor < INF else -INF, self.target - self.net)


class Balance(LikelyRepetitions):
    """Adds producers to each relaxed plan."""

    def __init__(self, exploration: Any, prices: Sequence[float]) -> None:
        super().__init__(exploration, prices)
        self.accounts = [Account(gauge) for gauge in range(len(self.readings))]
        self.flows: list[tuple[Flow, ...]] = [()] * len(prices)
        for action, flows in self.graph.gauges.flows().items():
            self._list_flows(action, flows)
        self.booked = reals(len(prices), 0.0)  # the uses that the accounts know of
        self.waiting = Ints()

    def _list_flows(self, action: int, flows: list[Any]) -> None:
        made = [Flow(action, gauge, real(x), floor, lift) for gauge, x, floor, lift in flows]
        self.flows[action] = tuple(made)
        for flow in made:
            account = self.accounts[flow.gauge]
            account.step = max(account.step, -flow.amount)
            if flow.lift >= 0:
                account.producers.append(flow)

    def plan_cost(self, cost: float) -> float:
        cost = LikelyRepetitions.plan_cost(self, cost)
        self.waiting.clear()
        for node in self.exploration.targets:
            self._aim_at(node)
        self._book(0)
        while self.waiting.has_next():
            account = self.accounts[self.waiting.take()]
            missing = account.shortfall()
            if missing > 1e-9:
                cost += self._repair(account, missing)
            account.waits = account.repairs >= MOST_REPAIRS
        return cost

    def _account(self, gauge: int) -> Account:
        account = self.accounts[gauge]
        if account.round != self.round:
            account.open(self.round, self.values[gauge])
        return account

    def _aim_at(self, node: int) -> None:
        """Note the marks that must hold at the end, if this node must."""
        graph, operator = self.graph, self.exploration.supporter[node]
        if self.gauge_of[node] >= 0:
            account = self._account(self.gauge_of[node])
            if account.producers or account.step:
                account.target = max(account.target, self.level[node])
        elif self.action_count <= operator < graph.first_edge and node == graph.goal:
            for place in range(graph.input_start[operator], graph.input_start[operator + 1]):
                self._aim_at(graph.inputs[place])

    def _book(self, first: int) -> None:
        """Enter the actions of the plan from this place on, and those behind its edges."""
        plan, graph = self.exploration.plan, self.graph
        for place in range(first, len(plan)):
            operator = plan[place]
            if operator < self.action_count:
                self.booked[operator] = 0
        for place in range(first, len(plan)):
            operator = plan[place]
            if operator < self.action_count:
                self._enter(operator)
            elif operator >= graph.first_edge and graph.needs[operator]:
                self._enter(self.action_behind(graph.inputs[graph.input_start[operator]]))

    def _enter(self, action: int) -> None:
        uses = self.uses[action] - self.booked[action]
        self.booked[action] = self.uses[action]
        flows = self.flows[action] if uses else ()
        for flow in flows:
            account = self._account(flow.gauge)
            amount = uses * (flow.amount if flow.lift < 0 else self._yield(flow, account))
            account.net += amount
            if amount > 0 or flow.floor < INF:
                account.guarded += amount
                account.floor = min(account.floor, flow.floor)
            if amount < 0 and not account.waits:
                account.waits = True
                self.waiting.push(flow.gauge)

    def _yield(self, flow: Flow, account: Account) -> float:
        """What one use of a producer gives. One that fills up is used when all is spent."""
        rise = self.rises[flow.lift]
        assert rise is not None
        if flow.amount:
            return flow.amount
        if rise.ceiling < 1e300:
            return max(self.gain_now(rise), rise.ceiling - min(account.floor, 0.0))
        gain = self.gain_now(rise)
        return gain if gain > 0 else max(account.step, 1.0)

    def _repair(self, account: Account, missing: float) -> float:
        """Use the producer that costs least, and takes least from other gauges. Gives that cost."""
        exploration, best, least, best_uses = self.exploration, -1, INF, 0.0
        account.repairs += 1
        for flow in account.producers:
            action, amount = flow.action, self._yield(flow, account)
            if not exploration.missing[action] and amount > 0:
                uses, price = min(missing / amount, 1e15), exploration.prices[action]
                cost = uses * price
                if not exploration.chosen[action]:
                    cost += exploration.total[action] - min(uses, 1.0) * price
                if cost < least:
                    cost += price * self._harm(action, uses)
                if cost < least:
                    best, least, best_uses = action, cost, uses
        if best < 0:
            account.repairs = MOST_REPAIRS
            return UNMET * self.price * min(missing / (account.step or 1.0), 1e15)
        first, cost = len(exploration.plan), 0.0
        if not exploration.chosen[best]:
            cost = exploration.choose(best)
            cost += exploration.extract()
            cost += self.count_uses()
            self._book(first)
            best_uses = max(best_uses - self.uses[best], 0.0)
        self.uses[best] += best_uses
        self._enter(best)
        cost += best_uses * exploration.prices[best]
        return float(cost)

    def _harm(self, action: int, uses: float) -> float:
        """The uses that would have to be made up elsewhere, and more where that was done before."""
        harm = 0.0
        flows = self.flows[action]
        for flow in flows:
            if flow.amount < 0:
                account = self._account(flow.gauge)
                spare = account.net - account.target
                if flow.floor < INF:
                    spare = min(spare, account.guarded - min(account.floor, flow.floor))
                unpaid = uses + max(spare, 0.0) / flow.amount
                harm += max(unpaid, 0.0) * (1 + 4 * account.repairs)
        return harm
