// The panel that shows where the run stands.

const TRAIL_SHOWN = 100;
const LONGEST_COMPARED = 500;

const numberText = ([number, value]) => `${data.numbers[number][0]} = ${value}`;

function changeTexts({ adds = [], deletes = [], values = [] }) {
  const denied = deletes.map((f) => data.denials?.[f] ?? `(not ${data.facts[f]})`);
  return [...adds.map((f) => data.facts[f]), ...denied.filter(Boolean), ...values.map(numberText)];
}

const separator = data.denials || data.numbers ? ", " : " ";
const changeText = (outcome) => changeTexts(outcome).join(separator) || "no change";
const outcomeText = (outcome) => outcome.label || changeText(outcome);

function outcomeButton(outcome, choice) {
  const made = button("", () => take(choice));
  if (choice < 9) made.append(element("kbd", choice + 1));
  const detail = outcome.label && outcome.adds ? `${changeText(outcome)}, ` : "";
  const odds = outcome.odds ? `chance ${outcome.odds}, ` : "";
  made.append(outcomeText(outcome), element("small", `${odds}${detail}cost ${outcome.cost}`));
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

function factChips(facts) {
  const { adds = [], deletes = [] } = run.entries[run.at].outcome ?? {}, added = new Set(adds);
  const chips = (tag, list) => list.map((fact) => element(tag, data.facts[fact], "fact"));
  const same = [...facts].filter((fact) => !added.has(fact)).sort((a, b) => a - b);
  return [...chips("ins", adds), ...chips("del", deletes), ...numberChips(), ...chips("span", same)];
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
  const { state = "", drawing } = here(), before = run.entries[run.at - 1]?.place.state;
  byId("portrait").hidden = drawing === undefined && !isBoard(state);
  byId("portrait").replaceChildren(portrait(state, drawing));
  if (facts) fill("state", factChips(facts));
  else if (isBoard(state)) fill("state", []);
  else fill("state", run.at ? comparedTexts(before, state) : [element("p", state)]);
}

function showGoal(facts) {
  const chips = data.goal.map(([text, literal]) => {
    const known = facts && literal >> 1 < data.facts.length;
    const met = known ? facts.has(literal >> 1) !== Boolean(literal & 1) : here().goal;
    return element("span", met ? `✓ ${text}` : text, met ? "fact met" : "fact");
  });
  fill("goal", chips);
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
  const cost = run.entries.slice(1, run.at + 1).reduce((sum, { outcome }) => sum + outcome.cost, 0);
  const hadFocus = byId("stepper").querySelector(".scroll").contains(document.activeElement);
  clearNotice();
  byId("position").textContent = `Step ${run.at}, cost ${+cost.toPrecision(12)}`;
  byId("action").textContent = place.action ?? (place.goal ? "Goal reached" : "Not covered");
  byId("action").className = place.goal ? "goal" : place.outcomes.length ? "" : "stuck";
  byId("value").textContent = place.value ? `From here: ${place.value}` : "";
  byId("question").hidden = !place.outcomes.length;
  byId("question").textContent = place.outcomes.length > 1 ? "Pick an outcome" : "Outcome";
  byId("outcomes").replaceChildren(...place.outcomes.map(outcomeButton));
  byId("back").disabled = !run.at;
  byId("forward").disabled = run.at === run.entries.length - 1;
  byId("restart").disabled = run.entries.length === 1;
  showState(facts);
  showGoal(facts);
  showReason();
  showTrail();
  if (hadFocus) (byId("outcomes").firstChild ?? byId("back")).focus();
  markStep(place.step);
  showPicture();
  updateLink();
}
