// The plan's text. Only the rows in view exist as elements, so its length does not matter.
// A line stands for a step, or else for its `ways`: each a step and the number of an outcome.

const MOST_UNFOLDED = 200; // rows of a list of rules, which otherwise starts folded
const lines = (data.lines ?? data.nodes.flatMap(plainLines))
  .map(([depth, text, kind, step, ways]) => ({ depth, text, kind, step, ways }));
const lineOfStep = new Map();
const listing = { visible: [], folded: new Set(), matches: [], cursor: 0, here: -1, rowHeight: 24 };

{
  const open = [];
  lines.forEach((line, number) => {
    while (open.length && lines[open.at(-1)].depth >= line.depth) open.pop();
    for (const above of open) lines[above].last = number;
    line.parent = open.at(-1);
    open.push(number);
    if (line.kind === "action" || line.kind === "quit") lineOfStep.set(line.step, number);
  });
}

// A plan that is too long for a program has numbered steps, each with where its outcomes lead.
function plainLines({ action, value, outcomes }, step) {
  if (!outcomes) return [];
  const noted = (text, note) => (note ? `${text}  # ${note}` : text).replaceAll("\n", "\\n");
  const ways = outcomes.map(({ label, odds, to, way }) => {
    const next = data.nodes[to].outcomes ? `goto ${to + 1}` : "done";
    return [1, outcomes.length > 1 ? noted(`if ${label}: ${next}`, odds) : next, "if", step, [[step, way]]];
  });
  const runsOn = outcomes.length === 1 && ways[0][1] === `goto ${step + 2}`;
  return [[0, noted(`${step + 1}. ${action}`, value), ways.length ? "action" : "quit", step], ...(runsOn ? [] : ways)];
}

function conditionsOf(rule) {
  const number = lineOfStep.get(rule);
  return lines.slice(number + 1, (lines[number]?.last ?? 0) + 1).map((line) => line.text);
}

function layOut() {
  const size = parseFloat(getComputedStyle(document.documentElement).fontSize);
  listing.rowHeight = Math.round(size * (matchMedia("(pointer: coarse)").matches ? 2.2 : 1.6));
  byId("rows").style.setProperty("--row", `${listing.rowHeight}px`);
  listing.visible = [];
  for (let number = 0; number < lines.length; number++) {
    listing.visible.push(number);
    if (listing.folded.has(number)) number = lines[number].last;
  }
  while (!listing.visible.includes(listing.cursor)) listing.cursor = lines[listing.cursor].parent;
  byId("rows").style.height = `${listing.visible.length * listing.rowHeight}px`;
  drawRows();
}

function drawRows() {
  const view = byId("listing");
  const first = Math.max(0, Math.floor(view.scrollTop / listing.rowHeight) - 10);
  const shown = listing.visible.slice(first, first + view.clientHeight / listing.rowHeight + 21);
  byId("rows").replaceChildren(...shown.map((number, place) => row(number, first + place)));
  view.setAttribute("aria-activedescendant", `line-${listing.cursor}`);
}

function row(number, place) {
  const line = lines[number];
  const folded = listing.folded.has(number);
  const made = element("div", "", `row ${line.kind}`);
  made.id = `line-${number}`;
  made.classList.toggle("match", Boolean(line.matches));
  made.classList.toggle("here", number === listing.here);
  made.classList.toggle("cursor", number === listing.cursor);
  made.style.cssText = `top: ${place * listing.rowHeight}px; --depth: ${line.depth}`;
  made.setAttribute("role", "treeitem");
  made.setAttribute("aria-level", line.depth + 1);
  if (line.last) made.setAttribute("aria-expanded", !folded);
  const twist = element("span", !line.last ? "" : folded ? "▸" : "▾", "twist");
  twist.setAttribute("aria-hidden", true);
  made.append(twist, line.text + (folded ? " …" : ""));
  if (line.hint) made.append(element("span", line.hint, "hint"));
  made.onclick = (event) => {
    listing.cursor = number;
    if (event.target === twist && line.last) setFolded(number, !folded);
    else keepingInPlace(byId("plan"), () => activate(number));
  };
  return made;
}

// On a phone the run's panel stands above, and its height changes with the step.
function keepingInPlace(part, change) {
  const top = part.getBoundingClientRect().top;
  change();
  scrollBy(0, part.getBoundingClientRect().top - top);
}

function reveal(number) {
  let opened = false;
  for (let above = lines[number].parent; above !== undefined; above = lines[above].parent) {
    opened = listing.folded.delete(above) || opened;
  }
  listing.cursor = number;
  if (opened) layOut();
  const view = byId("listing");
  const top = listing.visible.indexOf(number) * listing.rowHeight;
  if (top < view.scrollTop || top + listing.rowHeight > view.scrollTop + view.clientHeight) {
    view.scrollTop = top - view.clientHeight / 3;
  }
  drawRows();
}

function markStep(step) {
  listing.here = lineOfStep.get(step) ?? -1;
  if (listing.here < 0) return drawRows();
  if (!data.nodes) reveal(lines[listing.here].last ?? listing.here); // the rule's conditions too
  reveal(listing.here);
}

function setFolded(number, folded) {
  if (folded) listing.folded.add(number);
  else listing.folded.delete(number);
  layOut();
}

function foldAll() {
  listing.folded = new Set([...lines.keys()].filter((number) => lines[number].last));
  layOut();
}

function unfoldAll() {
  listing.folded.clear();
  layOut();
}

function activate(number) {
  const { kind, step, ways, last } = lines[number];
  if (!data.nodes) return last ? setFolded(number, !listing.folded.has(number)) : drawRows();
  if ((ways || step >= 0) && visit(step, ways)) return;
  reveal(kind === "goto" ? lineOfStep.get(step) : number);
}

function moveCursor(by) {
  const { visible, cursor } = listing;
  reveal(visible[clamp(visible.indexOf(cursor) + by, 0, visible.length - 1)]);
}

const rowsInView = () => Math.floor(byId("listing").clientHeight / listing.rowHeight);

// On a line that has nothing under it, this folds the branch that the line is in.
function foldAtCursor() {
  const { cursor, folded } = listing;
  const head = lines[cursor].last && !folded.has(cursor) ? cursor : lines[cursor].parent;
  if (head === undefined) return;
  setFolded(head, true);
  reveal(head);
}

// What a line stands for without saying it: its state, and all that its outcomes bring.
function unsaid({ kind, step, ways }) {
  if (!data.nodes || !["action", "quit", "if", "until"].includes(kind)) return [];
  const nodes = ways ? [] : nodesAt(step);
  const own = nodes.flatMap((node) => node.outcomes.filter((outcome) => !tested.has(outcome)));
  const outcomes = ways?.flatMap(outcomesOf) ?? own;
  const ends = outcomes.flatMap(({ to }) => (data.nodes[to].outcomes ? [] : data.nodes[to].state));
  const texts = outcomes.flatMap((outcome) => [outcome.label, ...changeTexts(outcome)]);
  return [...nodes.map(({ state }) => state), ...texts, ...ends].filter(Boolean);
}

const nodesByStep = [];
for (const node of data.nodes ?? []) (nodesByStep[node.step] ??= []).push(node);
const nodesAt = (step) => nodesByStep[step] ?? [];
const outcomesOf = ([step, way]) => nodesAt(step).flatMap(({ outcomes }) => outcomes.filter((x) => x.way === way));
// The outcomes that have a line of their own.
const tested = new Set(
  lines.flatMap(({ kind, ways }) => (kind === "if" || kind === "until" ? ways?.flatMap(outcomesOf) ?? [] : [])),
);

// Marks the lines that have all of these texts, in their words or in what they leave unsaid.
function match(wanted) {
  const has = (part) => (text) => text.toLowerCase().includes(part);
  listing.matches = [];
  lines.forEach((line, number) => {
    const lacking = wanted.filter((part) => !has(part)(line.text));
    const hints = lacking.map((part) => (line.unsaid ??= unsaid(line)).find(has(part)));
    line.matches = wanted.length > 0 && hints.every(Boolean);
    line.hint = line.matches && [...new Set(hints)].join(", ").replaceAll("\n", " / ");
    if (line.matches) listing.matches.push(number);
  });
  return listing.matches.length;
}

// The text as it was typed; or, if that is nowhere, its words in any order.
function search() {
  const wanted = byId("search").value.trim().toLowerCase();
  if (!match(wanted ? [wanted] : [])) match(wanted.match(/[^\s(),"]+/g) ?? []);
  byId("found").hidden = !wanted;
  byId("found").textContent = "no match";
  if (listing.matches.length) showMatch(0);
  else drawRows();
}

function showMatch(place) {
  byId("found").textContent = `${place + 1} of ${listing.matches.length}`;
  reveal(listing.matches[place]);
}

function nextMatch(backwards) {
  const { matches, cursor } = listing, count = matches.length, place = matches.indexOf(cursor);
  if (count) showMatch(backwards ? (place > 0 ? place : count) - 1 : (place + 1) % count);
}
