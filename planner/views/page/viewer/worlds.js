// A world tells where a run starts and what can happen next. A place in a run is
// {step, action, value, goal, outcomes: [{label, cost, odds, adds, deletes, values, to}]}, where
// `step` is the number that the plan's lines use. An action with no outcome gives up.

// The steps and then the goal states, from columns by node and by edge. A goal has no `outcomes`.
function nodesOf({ size, starts, targets, costs, actions, labels, worth, odds, states, drawings, changes, values }) {
  const outcomeOf = (step, edge) => {
    const to = targets[edge], [adds, deletes] = changes?.[edge] ?? [], before = values?.[step].split(" ");
    const moved = [...(values?.[to].split(" ") ?? []).entries()].filter(([n, x]) => x !== before[n]);
    return { label: labels[edge], to, cost: costs[edge], odds: odds?.[edge], adds, deletes, values: moved };
  };
  return Array.from({ length: size }, (_, step) => {
    const node = { state: states?.[step], drawing: drawings?.[step] ?? undefined };
    if (step >= actions.length) return node;
    const edges = Array.from({ length: starts[step + 1] - starts[step] }, (_, place) => starts[step] + place);
    return { ...node, action: actions[step], value: worth?.[step], outcomes: edges.map((x) => outcomeOf(step, x)) };
  });
}

function graphWorld(nodes) {
  const at = (step) => ({ step, outcomes: [], goal: !nodes[step].outcomes, ...nodes[step] });

  // The fewest outcomes, by number, that lead from a step to one of some others, if any do.
  function route(from, ends) {
    const cameFrom = new Map([[from, null]]);
    for (const [step] of cameFrom) {
      if (ends.has(step)) {
        const choices = [];
        for (let link = cameFrom.get(step); link; link = cameFrom.get(link.step)) choices.push(link.choice);
        return { end: step, choices: choices.reverse() };
      }
      nodes[step].outcomes?.forEach((outcome, choice) => {
        if (!cameFrom.has(outcome.to)) cameFrom.set(outcome.to, { step, choice });
      });
    }
  }

  function stepsLeadingTo(ends) {
    const before = nodes.map(() => []), found = new Set(ends);
    nodes.forEach(({ outcomes }, step) => outcomes?.forEach((each) => before[each.to].push(step)));
    for (const step of found) before[step].forEach((earlier) => found.add(earlier));
    return found;
  }

  return { start: at(0), follow: (outcome) => at(outcome.to), route, stepsLeadingTo };
}

// Too many states to list, so the rules are run here: the first that matches gives the action.
// A state is {facts, values}.
function ruleWorld({ rules, actions, goal, basic, strata, start }) {
  const holds = (facts, literals) => literals.every((x) => facts.has(x >> 1) !== Boolean(x & 1));
  const named = (facts) => facts.filter((fact) => fact < data.facts.length);
  const valueIn = ({ facts, values }, sum) => compute(sum, values, (test) => holds(facts, test));
  const inRange = (value, low, high) =>
    !(low && below(value, parseValue(low))) && !(high && below(parseValue(high), value));

  function derive(state) {
    for (const stratum of strata) {
      const todo = [...stratum];
      const waiting = new Map(); // axioms, by a literal that they lack
      for (const axiom of todo) {
        const [body, head, compared, strict] = axiom;
        if (compared && valueIn(state, compared)[0] < (strict ? 1n : 0n)) continue;
        const lacking = body.find((literal) => !holds(state.facts, [literal]));
        if (lacking === undefined) {
          state.facts.add(head);
          for (const woken of waiting.get(2 * head) ?? []) todo.push(woken);
          waiting.delete(2 * head);
        } else if (waiting.has(lacking)) waiting.get(lacking).push(axiom);
        else waiting.set(lacking, [axiom]);
      }
    }
    return state;
  }

  function apply(state, effects) {
    const { facts } = state, fired = effects.filter(([condition]) => holds(facts, condition));
    const next = new Set([...facts].filter((fact) => fact < basic)), values = [...state.values];
    for (const [, , deletes] of fired) deletes.forEach((fact) => next.delete(fact));
    for (const [, adds] of fired) adds.forEach((fact) => next.add(fact));
    const made = fired.flatMap((effect) => effect[4] ?? []).sort((a, b) => a[2] - b[2]);
    for (const [number, sum, relative] of made) {
      values[number] = plus(relative ? values[number] : [0n, 1n], valueIn(state, sum));
    }
    const extra = (sum) => (sum ? valueIn(state, sum).map(Number).reduce((a, b) => a / b) : 0);
    return {
      to: derive({ facts: next, values }),
      cost: fired.reduce((sum, effect) => sum + effect[3] + extra(effect[5]), 0),
      adds: named([...next].filter((fact) => !facts.has(fact))).sort((a, b) => a - b),
      deletes: named([...facts].filter((fact) => !next.has(fact))).sort((a, b) => a - b),
      values: [...values.map(valueText).entries()].filter(([n, x]) => x !== valueText(state.values[n])),
    };
  }

  function at(state) {
    const { facts, values } = state;
    if (holds(facts, goal)) return { goal: true, outcomes: [] };
    const step = rules.findIndex(([condition, , ranges = []]) =>
      holds(facts, condition) && ranges.every(([n, low, high]) => inRange(values[n], low, high)));
    const meant = (rules[step]?.[1] ?? []).map((number) => actions[number]);
    const action = meant.find((candidate) => holds(facts, candidate.precondition));
    if (!action) return { outcomes: [] };
    const distinct = new Map();
    action.outcomes.forEach((effects, place) => {
      const outcome = apply(state, effects);
      const key = `${outcome.adds}/${outcome.deletes}/${outcome.values.join(";")}`;
      const chance = (distinct.get(key)?.chance ?? 0) + action.chances?.[place];
      if (!(distinct.get(key)?.cost >= outcome.cost)) distinct.set(key, outcome);
      distinct.get(key).chance = chance;
    });
    for (const outcome of action.chances ? distinct.values() : []) {
      const percent = +(100 * outcome.chance).toPrecision(4);
      outcome.odds = percent === 100 && distinct.size > 1 ? ">99.99%" : `${percent}%`;
    }
    return { step, action: action.name, outcomes: [...distinct.values()] };
  }

  const first = { facts: new Set(data.initial), values: start.map(parseValue) };
  return { start: at(first), follow: (outcome) => at(outcome.to) };
}

data.nodes = data.steps && nodesOf(data.steps);
// Rules that were loaded without their task cannot be run.
const world = data.nodes ? graphWorld(data.nodes) : data.machine && ruleWorld(data.machine);
