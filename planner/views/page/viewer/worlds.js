// A world tells where a run starts and what can happen next. A place in a run is
// {node, step, action, value, goal, met, outcomes: [{label, cost, odds, adds, deletes, values, to, way}]},
// where `step` and `way` are the numbers that the plan's lines use, and `met` tests a literal of
// the goal that is no fact. An action with no outcome gives up.

// The nodes that act and then the goals, from columns by node and by edge. A goal has no `outcomes`.
function nodesOf(columns) {
  const { size, starts, targets, costs, actions, labels, worth, odds, changes, values, ways } = columns;
  const outcomeOf = (node, edge) => {
    const to = targets[edge], [adds, deletes] = changes?.[edge] ?? [], before = values?.[node].split(" ");
    const moved = [...(values?.[to].split(" ") ?? []).entries()].filter(([n, x]) => x !== before[n]);
    const way = ways?.[edge] ?? edge - starts[node];
    return { label: labels[edge], to, way, cost: costs[edge], odds: odds?.[edge], adds, deletes, values: moved };
  };
  return Array.from({ length: size }, (_, node) => {
    const [step, state, board, drawing, shared] = ["stepOf", "states", "boards", "drawings", "shared"]
      .map((name) => columns[name]?.[node] ?? undefined);
    const place = { node, step: step ?? node, state, board, drawing, shared };
    if (node >= actions.length) return place;
    const edges = Array.from({ length: starts[node + 1] - starts[node] }, (_, at) => starts[node] + at);
    return { ...place, action: actions[node], value: worth?.[node], outcomes: edges.map((x) => outcomeOf(node, x)) };
  });
}

// `ending` gives, for a node at which a route may end, the choices with which it does.
function graphWorld(nodes) {
  const met = (node) => (literal) => data.steps.met?.[node].includes(literal);
  const at = (node) => ({ outcomes: [], goal: !nodes[node].outcomes, met: met(node), ...nodes[node] });

  // The fewest outcomes, by number, that lead from a node to an ending, if any do.
  function route(from, ending) {
    const cameFrom = new Map([[from, null]]);
    for (const [node] of cameFrom) {
      if (ending(nodes[node])) {
        const choices = [];
        for (let link = cameFrom.get(node); link; link = cameFrom.get(link.node)) choices.push(link.choice);
        return { step: nodes[node].step, choices: choices.reverse().concat(ending(nodes[node])) };
      }
      nodes[node].outcomes?.forEach((outcome, choice) => {
        if (!cameFrom.has(outcome.to)) cameFrom.set(outcome.to, { node, choice });
      });
    }
  }

  function nodesLeadingTo(ending) {
    const before = nodes.map(() => []), found = new Set(nodes.filter(ending).map(({ node }) => node));
    nodes.forEach(({ outcomes }, node) => outcomes?.forEach((each) => before[each.to].push(node)));
    for (const node of found) before[node].forEach((earlier) => found.add(earlier));
    return found;
  }

  return { start: at(0), follow: (outcome) => at(outcome.to), route, nodesLeadingTo };
}

// Too many states to list, so the rules are run here: the first that matches gives the action.
// A state is {facts, values}.
function ruleWorld({ rules, actions, goal, basic, strata, start }) {
  const holds = (facts, literals) => literals.every((x) => facts.has(x >> 1) !== Boolean(x & 1));
  const named = (facts) => facts.filter((fact) => fact < data.facts.length);
  const valueIn = ({ facts, values }, sum) => compute(sum, values, (test) => holds(facts, test));
  const realIn = (state, sum) => valueIn(state, sum).map(Number).reduce((a, b) => a / b);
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
    return {
      to: derive({ facts: next, values }),
      cost: fired.reduce((sum, effect) => sum + effect[3] + (effect[5] ? realIn(state, effect[5]) : 0), 0),
      adds: named([...next].filter((fact) => !facts.has(fact))).sort((a, b) => a - b),
      deletes: named([...facts].filter((fact) => !next.has(fact))).sort((a, b) => a - b),
      values: [...values.map(valueText).entries()].filter(([n, x]) => x !== valueText(state.values[n])),
    };
  }

  function at(state) {
    const { facts, values } = state;
    const met = (literal) => holds(facts, [literal]);
    if (holds(facts, goal)) return { goal: true, met, outcomes: [] };
    const step = rules.findIndex(([condition, , ranges = []]) =>
      holds(facts, condition) && ranges.every(([n, low, high]) => inRange(values[n], low, high)));
    const meant = (rules[step]?.[1] ?? []).map((number) => actions[number]);
    const action = meant.find((candidate) => holds(facts, candidate.precondition));
    if (!action) return { met, outcomes: [] };
    const distinct = new Map();
    action.outcomes.forEach((effects, place) => {
      const outcome = { ...apply(state, effects), label: action.labels?.[place] };
      const { adds, deletes, values, label, cost } = outcome, given = action.chances?.[place];
      const key = JSON.stringify([adds, deletes, values, action.labels && [label, cost]]);
      const chance = (distinct.get(key)?.chance ?? 0) + (Array.isArray(given) ? realIn(state, given) : given);
      if (!(distinct.get(key)?.cost >= outcome.cost)) distinct.set(key, outcome);
      distinct.get(key).chance = chance;
    });
    for (const outcome of action.chances ? distinct.values() : []) {
      const percent = +(100 * outcome.chance).toPrecision(4);
      outcome.odds = percent === 100 && distinct.size > 1 ? ">99.99%" : `${percent}%`;
    }
    return { step, met, action: action.name, outcomes: [...distinct.values()] };
  }

  const first = { facts: new Set(data.initial), values: start.map(parseValue) };
  return { start: at(first), follow: (outcome) => at(outcome.to) };
}

data.nodes = data.steps && nodesOf(data.steps);
// Rules that were loaded without their task cannot be run.
const world = data.nodes ? graphWorld(data.nodes) : data.machine && ruleWorld(data.machine);
