
// The run so far, and the panel that shows where it stands.

const TRAIL_SHOWN = 100;
const LONGEST_COMPARED = 500;
let run = []; // [{place, outcome}], where `outcome` is what led to the place

function take(outcome) {
  run.push({ place: world.follow(outcome), outcome });
  show();
}

function rewind(length) {
  run.length = Math.max(1, length);
  show();
}

function runTo(step) {
  run.length = 1;
  for (const outcome of world.outcomesLeadingTo(step)) {
    run.push({ place: world.follow(outcome), outcome });
  }
  show();
}

function changeText({ adds, deletes }) {
  const name = (fact) => plan.facts[fact];
  return [...adds.map(name), ...deletes.map((f) => `(not ${name(f)})`)].join(" ") || "no change";
}

function outcomeButton(outcome, place) {
  const button = element("button");
  button.append(element("kbd", place + 1), outcome.label || changeText(outcome));
  const detail = outcome.label && outcome.adds ? `${changeText(outcome)}, ` : "";
  const odds = outcome.odds ? `chance ${outcome.odds}, ` : "";
  button.append(element("small", `${odds}${detail}cost ${outcome.cost}`));
  button.onclick = () => take(outcome);
  return button;
}

function factChips() {
  const facts = new Set(plan.initial.filter((fact) => fact < plan.facts.length));
  for (const { outcome } of run.slice(1)) {
    outcome.deletes.forEach((fact) => facts.delete(fact));
    outcome.adds.forEach((fact) => facts.add(fact));
  }
  const { adds = [], deletes = [] } = run.at(-1).outcome ?? {};
  adds.forEach((fact) => facts.delete(fact));
  const chips = (tag, list) => list.map((fact) => element(tag, plan.facts[fact], "fact"));
  const same = [...facts].sort((a, b) => a - b);
  return [...chips("ins", adds), ...chips("del", deletes), ...chips("span", same)];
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

function stateParts() {
  if (plan.facts) return factChips();
  const now = run.at(-1).place.state;
  return run.length > 1 ? comparedTexts(run.at(-2).place.state, now) : [element("p", now)];
}

function show() {
  const { place } = run.at(-1);
  const cost = run.reduce((sum, { outcome }) => sum + (outcome?.cost ?? 0), 0);
  const hadFocus = byId("outcomes").contains(document.activeElement);
  byId("position").textContent = `Step ${run.length - 1}, cost ${+cost.toPrecision(12)}`;
  byId("action").textContent = place.action ?? (place.goal ? "Goal reached" : "Not covered");
  byId("action").className = place.goal ? "goal" : place.outcomes.length ? "" : "stuck";
  byId("value").textContent = place.value ? `From here: ${place.value}` : "";
  byId("question").hidden = !place.outcomes.length;
  byId("question").textContent = place.outcomes.length > 1 ? "Pick an outcome" : "Outcome";
  byId("outcomes").replaceChildren(...place.outcomes.map(outcomeButton));
  byId("state").replaceChildren();
  for (const part of stateParts()) byId("state").append(part);
  const first = Math.max(0, run.length - 1 - TRAIL_SHOWN);
  const items = run.slice(first, -1).map((entry, offset) => {
    const item = element("li", entry.place.action);
    item.onclick = () => rewind(first + offset + 1);
    return item;
  });
  byId("trail").start = first + 1;
  byId("trail").replaceChildren(...items);
  byId("trail-heading").hidden = byId("back").disabled = byId("restart").disabled = !items.length;
  if (hadFocus) (byId("outcomes").firstChild ?? byId("back")).focus();
  markStep(place.step);
}

document.onkeydown = (event) => {
  if (event.target === byId("search") || event.ctrlKey || event.metaKey || event.altKey) return;
  const outcome = run.at(-1)?.place.outcomes[event.key - 1];
  if (event.key === "/") byId("search").focus();
  else if (outcome) take(outcome);
  else if (world && event.key === "Backspace") rewind(run.length - 1);
  else if (world && event.key.toLowerCase() === "r") rewind(1);
  else return;
  event.preventDefault();
};
byId("back").onclick = () => rewind(run.length - 1);
byId("restart").onclick = () => rewind(1);
byId("summary").textContent = plan.summary;
byId("stepper").hidden = !world; // rules that were loaded without their task cannot be run
if (world) {
  run = [{ place: world.start }];
  show();
}
