// Steps through a search. Steps count from 1 on the page, and `shown` from 0.

const { events, texts, waiting } = data;
const FOCUS_NAMES = { and: "Action", max: "MAX to move", min: "MIN to move", chance: "Chance" };
let shown = -1, timer = 0;

// A change is [number, status, note]. Applying one swaps it with what was there, so that applying
// it again takes it back, and any step is quick to reach from any other.
const marks = vertices.map(() => ["open", ""]), edgeMarks = edges.map(() => ["open"]);
const statuses = new Set(["open"]);
for (const event of events) {
  for (const [list, target] of [[event.marks, marks], [event.edgeMarks, edgeMarks]]) {
    for (const [number, ...mark] of list ?? []) {
      (event.changes ??= []).push({ target, number, mark: mark.map((place) => texts[place]) });
      statuses.add(texts[mark[0]]);
    }
  }
}

function swap(change) {
  const { target, number, mark } = change;
  [target[number], change.mark] = [mark, target[number]];
}

const firstEdgeInto = new Map();
edges.forEach(({ ends: [, target] }, number) => {
  if (target && !firstEdgeInto.has(target)) firstEdgeInto.set(target, number);
});

function edgesDownTo(vertex) {
  const path = new Set();
  for (let at = vertex; firstEdgeInto.has(at); at = edges[firstEdgeInto.get(at)].ends[0]) {
    path.add(firstEdgeInto.get(at));
  }
  return path;
}

const frontierOf = (event) => (event.frontier ?? []).map((place) => waiting[place]);

function tableRow(tag, cells) {
  const row = element("tr");
  row.append(...cells.map((text) => element(tag, text)));
  return row;
}

function remarkRow(text) {
  const row = element("tr", "", "remark");
  row.append(element("td"), Object.assign(element("td", text), { colSpan: 1 + data.columns.length }));
  return row;
}

function showFrontier(event) {
  const rows = frontierOf(event), unlisted = event.waiting - rows.length;
  byId("frontier-part").hidden = !event.frontier;
  byId("frontier-heading").textContent = data.frontierTitle + (rows.length ? "" : ": none");
  byId("frontier").hidden = !rows.length;
  byId("frontier").tBodies[0].replaceChildren(
    ...rows.flatMap(([, remark, ...cells], at) => [tableRow("td", [at + 1, ...cells]), ...(remark ? [remarkRow(remark)] : [])]),
  );
  byId("unlisted").textContent = unlisted > 0 ? `and ${grouped(unlisted)} more` : "";
}

function showDetails(number, numbers) {
  const { shape: kind, label, drawing } = vertices[number];
  byId("focus-heading").textContent = FOCUS_NAMES[kind] ?? "State";
  byId("portrait").replaceChildren(portrait(label, drawing));
  byId("numbers").replaceChildren(
    ...Object.entries(numbers).map(([name, value]) => {
      const pair = element("div");
      pair.append(element("dt", name), " ", element("dd", value));
      return pair;
    }),
  );
}

function goTo(step) {
  const wanted = clamp(step, 0, events.length - 1), event = events[wanted];
  while (shown < wanted) events[++shown].changes?.forEach(swap);
  while (shown > wanted) events[shown--].changes?.toReversed().forEach(swap);
  byId("sentence").textContent = event.text;
  byId("position").textContent = `Step ${grouped(shown + 1)} of ${grouped(events.length)}`;
  byId("slider").value = shown + 1;
  byId("back").disabled = shown === 0;
  byId("forward").disabled = shown === events.length - 1;
  showDetails(event.vertex, event.numbers ?? {});
  showFrontier(event);
  byId("written-part").hidden = !data.plan || shown < events.length - 1;
  const ranks = new Map(frontierOf(event).map(([vertex], at) => [vertex, at + 1]).reverse());
  showScene({
    vertices: event.vertices,
    edges: event.edges,
    mark: (number) => ({ status: marks[number][0], note: marks[number][1], rank: ranks.get(number) }),
    status: (number) => edgeMarks[number][0],
    focus: event.vertex,
    lit: edgesDownTo(event.vertex),
  });
  updateLink();
}

function pause() {
  clearTimeout(timer);
  timer = 0;
  byId("play").textContent = "Play";
}

function playOn() {
  goTo(shown < events.length - 1 ? shown + 1 : 0);
  if (shown === events.length - 1) return pause();
  timer = setTimeout(playOn, +byId("speed").value);
  byId("play").textContent = "Pause";
}

function jump(step) {
  pause();
  clearNotice();
  goTo(step);
}

// The last sentence is left out, as it may tell how long the search took.
const check = checksum(events.slice(0, -1).map(({ text }) => text));

function restore(fields) {
  const step = Number(fields.get("step") ?? 1), exists = Number.isInteger(step) && events[step - 1];
  jump(exists ? step - 1 : 0);
  if (!exists) notify(`The link asks for step ${fields.get("step")}, which this search does not have.`);
  else if (fields.has("check") && fields.get("check") !== check) notify("The link was made for another search.");
}

function captions() {
  const event = events[shown], rows = frontierOf(event);
  const entries = rows.map(([, remark, label, ...numbers]) => {
    const named = numbers.flatMap((text, at) => (text ? [`${data.columns[at]} = ${text}`] : []));
    if (remark) named.push(remark);
    return label + (named.length ? ` (${named.join(", ")})` : "");
  });
  if (event.waiting > rows.length) entries.push(`and ${grouped(event.waiting - rows.length)} more`);
  const numbers = Object.entries(event.numbers).map((pair) => pair.join(" = ")).join(", ");
  const table = entries.length ? [`${data.frontierTitle}: ${entries.join("; ")}`, data.key] : [];
  return [`${shown + 1}. ${event.text}${numbers && ` (${numbers})`}`, ...table];
}

const back = () => jump(shown - 1), forward = () => jump(shown + 1);
const playOrPause = () => (timer ? pause() : playOn());
byId("back").onclick = back;
byId("forward").onclick = forward;
byId("play").onclick = playOrPause;
byId("key").textContent = data.key;
byId("written").textContent = data.plan;
byId("slider").max = events.length;
byId("slider").oninput = () => jump(byId("slider").value - 1);
byId("frontier").tHead.replaceChildren(tableRow("th", ["", "", ...data.columns]));
byId("portrait").classList.toggle(
  "words",
  !vertices.some(({ label, drawing }) => drawing !== undefined || isBoard(label)),
);
// A presenter's remote sends Page Up and Page Down.
bindKeys([
  ["← →", "back, forward", { ArrowLeft: back, ArrowRight: forward, PageUp: back, PageDown: forward }],
  ["Space", "play or pause", { " ": playOrPause }],
  ["Home End", "first, last", { Home: () => jump(0), End: () => jump(Infinity) }],
  ["+ -", "zoom", { "+": () => zoomOnFocus(1.4), "=": () => zoomOnFocus(1.4), "-": () => zoomOnFocus(1 / 1.4) }],
  ["A", "show all", { a: toggleWhole }],
  ["S", "save PNG", { s: () => byId("save-png").click() }],
]);
showLegend(statuses);
offerSnapshots(() => [`step-${shown + 1}`, captions()]);
startCamera((vertex) => showDetails(vertex, {}));
keepLink(() => ({ step: shown + 1, check }), restore);
