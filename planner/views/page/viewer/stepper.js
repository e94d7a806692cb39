// The panel that shows where the run stands.

const TRAIL_SHOWN = 100;
const LONGEST_COMPARED = 500;
const MOST_CHIPS = 40; // of the facts that a step left alone, or of a goal, until all are asked for
const opened = new Set(); // the lists that are shown whole

const numberText = ([number, value]) => `${data.numbers[number][0]} = ${value}`;

function changeTexts({ adds = [], deletes = [], values = [] }) {
  const denied = deletes.map((f) => data.denials?.[f] ?? `(not ${data.facts[f]})`);
  return [...adds.map((f) => data.facts[f]), ...denied.filter(Boolean), ...values.map(numberText)];
}

const separator = data.denials || data.numbers ? ", " : " ";
const changeText = (outcome) => changeTexts(outcome).join(separator) || "no change";
const outcomeText = (outcome) => outcome.label || changeText(outcome);

// In a plan for rewards, an outcome's `cost` is its reward, which later steps count for less.
const rounded = (amount) => +amount.toPrecision(12);
const unit = data.earning?.known ? "reward" : "cost";
const weightAt = (step) => (unit === "cost" ? 1 : data.earning.discount ** Math.max(0, step - data.earning.free));

function amountText(amount) {
  const weight = weightAt(run.at), text = `${unit} ${rounded(amount)}`;
  return weight === 1 || !amount ? text : `${text} × ${+weight.toPrecision(6)} = ${+(amount * weight).toPrecision(6)}`;
}

// The key for each outcome: its place, but in a game whose moves are digits the move itself.
function outcomeKeys({ outcomes, board }) {
  const digits = outcomes.map(({ label }) => board && label.match(/^\D* (\d)$/)?.[1]);
  const areMoves = digits.every(Boolean) && new Set(digits).size === digits.length;
  return areMoves ? digits : outcomes.slice(0, 9).map((_, choice) => `${choice + 1}`);
}

function outcomeButton(outcome, choice) {
  const made = button("", () => take(choice));
  const key = outcomeKeys(here())[choice];
  if (key) made.append(element("kbd", key));
  const detail = outcome.label && outcome.adds ? `${changeText(outcome)}, ` : "";
  const odds = outcome.odds ? `chance ${outcome.odds}, ` : "";
  made.append(outcomeText(outcome), element("small", `${odds}${detail}${amountText(outcome.cost)}`));
  return made;
}

function trueFacts() {
  const facts = new Set(data.initial.filter((fact) => fact < data.facts.length));
  for (const { outcome } of run.entries.slice(1, run.at + 1)) {
    outcome.deletes.forEach((fact) => facts.delete(fact));
    outcome.adds.forEach((fact) => facts.add(fact));
  }
  return facts;
}

// The first of many parts, and a button for the rest.
function abridged(name, parts, chipOf) {
  if (parts.length <= MOST_CHIPS) return parts.map(chipOf);
  const isOpen = opened.has(name);
  const toggle = button(isOpen ? "Show fewer" : `Show all ${grouped(parts.length)}`, () => {
    opened[isOpen ? "delete" : "add"](name);
    show();
  });
  return [toggle, ...parts.slice(0, isOpen ? Infinity : MOST_CHIPS).map(chipOf)];
}

// What this step changed, and then the rest. Of many facts, those that changed last come first.
function factChips(facts) {
  const { adds = [], deletes = [] } = run.entries[run.at].outcome ?? {}, twoValued = new Set(data.twoValued);
  const chip = (tag) => (text) => element(tag, text, "fact");
  const textOf = (fact) => (facts.has(fact) ? data.facts[fact] : data.denials[fact]);
  const [risen, fallen] = [adds, deletes].map((list) => list.filter((fact) => twoValued.has(fact)));
  const lost = [...deletes.map((fact) => data.facts[fact]), ...risen.map((fact) => data.denials[fact])];
  const news = new Set([...adds, ...fallen]);
  const same = [...new Set([...facts, ...twoValued])].filter((fact) => !news.has(fact)).sort((a, b) => a - b);
  if (same.length > MOST_CHIPS) {
    const since = new Map(run.entries.slice(1, run.at + 1).flatMap((x, at) => x.outcome.adds.map((f) => [f, at + 1])));
    const kind = (fact) => data.facts[fact].match(/^\S*/)[0], sizes = new Map();
    for (const fact of same) sizes.set(kind(fact), (sizes.get(kind(fact)) ?? 0) + 1);
    same.sort((a, b) => (since.get(b) ?? 0) - (since.get(a) ?? 0) || sizes.get(kind(a)) - sizes.get(kind(b)));
  }
  const rest = abridged("state", same.map(textOf), chip("span"));
  return [...[...news].map(textOf).map(chip("ins")), ...lost.map(chip("del")), ...numberChips(), ...rest];
}

function numberChips() {
  const values = new Map(data.numbers?.map(([, value]) => value).entries());
  for (const { outcome } of run.entries.slice(1, run.at + 1)) {
    for (const [number, value] of outcome.values ?? []) values.set(number, value);
  }
  const changed = new Map(run.entries[run.at].outcome?.values);
  return [...values].map((pair) => element(changed.has(pair[0]) ? "ins" : "span", numberText(pair), "fact"));
}

// Both texts, with whatever is outside their longest common run of words marked.
function comparedTexts(oldText, newText) {
  const [a, b] = [oldText, newText].map((text) => text.match(/[\p{L}\p{N}_]+|[^]/gu) ?? []);
  const [before, after] = [element("p", "was: ", "before"), element("p")];
  if (Math.max(a.length, b.length) > LONGEST_COMPARED) {
    before.append(oldText);
    after.append(newText);
    return [after, before];
  }
  const common = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      const skipping = Math.max(common[i + 1][j], common[i][j + 1]);
      common[i][j] = a[i] === b[j] ? common[i + 1][j + 1] + 1 : skipping;
    }
  }
  if (oldText.includes("\n")) before.append("\n");
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    if (a[i] === b[j]) {
      before.append(a[i++]);
      after.append(b[j++]);
    } else if (j === b.length || (i < a.length && common[i + 1][j] >= common[i][j + 1])) {
      before.append(element("del", a[i++]));
    } else after.append(element("ins", b[j++]));
  }
  return [after, before];
}

// There can be more parts than a call takes arguments.
function fill(id, parts) {
  byId(id).replaceChildren();
  for (const part of parts) byId(id).append(part);
  byId(`${id}-part`).hidden = !parts.length;
}

function showState(facts) {
  const { state = "", board = state, drawing, shared } = here(), before = run.entries[run.at - 1]?.place.state;
  byId("portrait").hidden = drawing === undefined && !isBoard(board);
  byId("portrait").replaceChildren(portrait(board, drawing));
  const title = data.steps?.stepOf ? "What this run knows" : "State";
  byId("state-heading").textContent = shared === undefined ? title : "What all runs that come to this step know";
  if (shared !== undefined) fill("state", shared ? [element("p", shared)] : []);
  else if (facts) fill("state", factChips(facts));
  else if (isBoard(state)) fill("state", []);
  else fill("state", before === undefined ? [element("p", state)] : comparedTexts(before, state));
}

function showGoal(facts) {
  const parts = data.goal.map(([text, literal]) => {
    if (literal === undefined) return [text, here().goal || (here().shared === undefined && facts?.has(data.facts.indexOf(text)))];
    const isFact = literal >> 1 < data.facts.length;
    return [text, isFact ? facts.has(literal >> 1) !== Boolean(literal & 1) : here().met(literal)];
  });
  if (parts.length > MOST_CHIPS) parts.sort((a, b) => a[1] - b[1]);
  fill("goal", abridged("goal", parts, ([text, met]) => element("span", met ? `✓ ${text}` : text, met ? "fact met" : "fact")));
}

function showReason() {
  const rows = data.nodes ? [] : conditionsOf(here().step);
  byId("reason-heading").textContent = `Rule ${here().step + 1} is the first that holds`;
  fill("reason", rows.map((text) => element("div", text)));
}

function showTrail() {
  const last = Math.min(run.entries.length - 1, run.at + TRAIL_SHOWN / 2);
  const first = Math.max(0, last - TRAIL_SHOWN);
  const items = run.entries.slice(first, last).map(({ place }, offset) => {
    const at = first + offset, item = element("li", "", at < run.at ? "" : "ahead");
    const entry = item.appendChild(button(place.action, () => moveTo(at)));
    entry.append(element("small", ` → ${outcomeText(run.entries[at + 1].outcome)}`));
    return item;
  });
  byId("trail").start = first + 1;
  fill("trail", items);
}

function show() {
  const place = here(), facts = data.facts && trueFacts();
  const cost = run.entries.slice(1, run.at + 1).reduce((sum, { outcome }, at) => sum + outcome.cost * weightAt(at), 0);
  const hadFocus = byId("stepper").querySelector(".scroll").contains(document.activeElement);
  clearNotice();
  byId("position").textContent = `Step ${run.at}, ${unit} ${weightAt(run.at) === 1 ? rounded(cost) : +cost.toPrecision(6)}`;
  byId("action").textContent = place.action ?? (!place.goal ? "Not covered" : data.earning ? "The run is over" : "Goal reached");
  byId("action").className = place.goal ? "goal" : place.outcomes.length ? "" : "stuck";
  byId("value").textContent = place.value ? `From here: ${place.value}` : "";
  byId("question").hidden = !place.outcomes.length;
  byId("question").textContent = place.outcomes.length > 1 ? "Pick an outcome" : "Outcome";
  byId("outcomes").replaceChildren(...place.outcomes.map(outcomeButton));
  byId("back").disabled = !run.at;
  byId("forward").disabled = run.at === run.entries.length - 1;
  byId("onward").disabled = !place.outcomes.length;
  byId("restart").disabled = run.entries.length === 1;
  showState(facts);
  showGoal(facts);
  showReason();
  showTrail();
  if (hadFocus) (byId("outcomes").firstChild ?? byId("back")).focus();
  markStep(place.step);
  showTree();
  showPicture();
  updateLink();
}
