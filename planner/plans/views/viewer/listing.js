
// The plan's text. Only the rows in view exist as elements, so its length does not matter.

const ROW_HEIGHT = 24;
const lines = plan.lines.map(([depth, text, kind, step]) => ({ depth, text, kind, step }));
const lineOfStep = new Map();
const listing = { visible: [], folded: new Set(), matches: [], cursor: 0, here: -1 };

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

function layOut() {
  listing.visible = [];
  for (let number = 0; number < lines.length; number++) {
    listing.visible.push(number);
    if (listing.folded.has(number)) number = lines[number].last;
  }
  while (!listing.visible.includes(listing.cursor)) listing.cursor = lines[listing.cursor].parent;
  byId("rows").style.height = `${listing.visible.length * ROW_HEIGHT}px`;
  drawRows();
}

function drawRows() {
  const view = byId("listing");
  const first = Math.max(0, Math.floor(view.scrollTop / ROW_HEIGHT) - 10);
  const shown = listing.visible.slice(first, first + view.clientHeight / ROW_HEIGHT + 21);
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
  made.style.cssText = `top: ${place * ROW_HEIGHT}px; padding-left: ${6 + line.depth * 24}px`;
  made.setAttribute("role", "treeitem");
  made.setAttribute("aria-level", line.depth + 1);
  if (line.last) made.setAttribute("aria-expanded", !folded);
  const twist = element("span", !line.last ? "" : folded ? "▸" : "▾", "twist");
  twist.setAttribute("aria-hidden", true);
  made.append(twist, line.text + (folded ? " …" : ""));
  made.onclick = () => activate(number);
  return made;
}

function reveal(number) {
  let opened = false;
  for (let above = lines[number].parent; above !== undefined; above = lines[above].parent) {
    opened = listing.folded.delete(above) || opened;
  }
  listing.cursor = number;
  if (opened) layOut();
  const view = byId("listing");
  const top = listing.visible.indexOf(number) * ROW_HEIGHT;
  if (top < view.scrollTop || top + ROW_HEIGHT > view.scrollTop + view.clientHeight) {
    view.scrollTop = top - view.clientHeight / 2;
  }
  drawRows();
}

function markStep(step) {
  listing.here = lineOfStep.get(step) ?? -1;
  if (listing.here >= 0) reveal(listing.here);
  else drawRows();
}

function setFolded(number, folded) {
  if (folded) listing.folded.add(number);
  else listing.folded.delete(number);
  layOut();
}

function activate(number) {
  const line = lines[number];
  listing.cursor = number;
  if (line.last) setFolded(number, !listing.folded.has(number));
  else if (line.step >= 0 && plan.nodes) runTo(line.step);
  else drawRows();
}

function search() {
  const wanted = byId("search").value.trim().toLowerCase();
  listing.matches = [];
  lines.forEach((line, number) => {
    const state = (line.kind === "action" && plan.nodes?.[line.step].state) || "";
    line.matches = wanted && `${line.text}\n${state}`.toLowerCase().includes(wanted);
    if (line.matches) listing.matches.push(number);
  });
  byId("found").textContent = wanted ? "no match" : "";
  if (listing.matches.length) showMatch(0);
  else drawRows();
}

function showMatch(place) {
  byId("found").textContent = `${place + 1} of ${listing.matches.length}`;
  reveal(listing.matches[place]);
}

byId("search").oninput = search;
byId("search").onkeydown = (event) => {
  const count = listing.matches.length;
  if (event.key === "Enter" && count) {
    const place = listing.matches.indexOf(listing.cursor);
    showMatch(event.shiftKey ? (place > 0 ? place : count) - 1 : (place + 1) % count);
  } else if (event.key === "Escape" || event.key === "ArrowDown") {
    event.preventDefault();
    byId("listing").focus();
  }
};
byId("fold").onclick = () => {
  listing.folded = new Set([...lines.keys()].filter((number) => lines[number].last));
  layOut();
};
byId("unfold").onclick = () => {
  listing.folded.clear();
  layOut();
};
byId("listing").onscroll = window.onresize = drawRows;
byId("listing").onkeydown = (event) => {
  const { visible, cursor, folded } = listing;
  const page = Math.floor(byId("listing").clientHeight / ROW_HEIGHT);
  const moves = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: 1e9, Home: -1e9 };
  if (event.key in moves) {
    const place = visible.indexOf(cursor) + moves[event.key];
    reveal(visible[Math.max(0, Math.min(visible.length - 1, place))]);
  } else if (event.key === "ArrowLeft") {
    if (lines[cursor].last && !folded.has(cursor)) setFolded(cursor, true);
    else reveal(lines[cursor].parent ?? cursor);
  } else if (event.key === "ArrowRight") setFolded(cursor, false);
  else if (event.key === "Enter" || event.key === " ") activate(cursor);
  else return;
  event.preventDefault();
};
layOut();
