// Joins the plan's panels: the picture, the buttons and the keys.

const LONGEST_PROGRAM = 60; // lines
const PANELS = { text: "listing", tree: "tree", picture: "diagram" };

function showTab(tab) {
  for (const [name, panel] of Object.entries(PANELS)) {
    byId(`${name}-tab`).setAttribute("aria-pressed", name === tab);
    byId(panel).hidden = name !== tab;
  }
  for (const id of ["fold", "unfold"]) byId(id).hidden = tab !== "text";
  if (tab === "picture") showPicture();
  else if (tab === "text") reveal(listing.cursor);
  else if (world) showTree();
}

const toggleTab = (tab) => showTab(byId(PANELS[tab]).hidden ? tab : "text");

function togglePicture() {
  if (data.diagram) toggleTab("picture");
  else notify("This plan is too large for a picture.");
}

const edgeBetween = new Map(edges.map(({ ends }, number) => [String(ends), number]));
const vertexAt = (place) => data.diagram.vertexOf[place.step] ?? (place.goal ? data.diagram.goal : -1);

function showPicture() {
  if (byId("diagram").hidden) return;
  const passed = run.entries.slice(0, run.at + 1).flatMap(({ place }, at) => {
    const action = data.diagram.actionOf[place.step];
    return action !== undefined && at < run.at ? [vertexAt(place), action] : [vertexAt(place)];
  });
  showScene({
    vertices: vertices.length,
    edges: edges.length,
    mark: (number) => data.diagram.marks[number],
    status: () => "expanded",
    focus: passed.at(-1) ?? -1,
    lit: new Set(passed.slice(1).map((to, at) => edgeBetween.get(`${passed[at]},${to}`))),
  });
}

function pickVertex(vertex) {
  const { vertexOf, actionOf } = data.diagram;
  const steps = [...vertexOf.keys()].filter((n) => vertexOf[n] === vertex || actionOf[n] === vertex);
  if (data.nodes) visit(world.route(here().node, ({ step }) => steps.includes(step) && [])?.step ?? steps[0]);
  else if (steps.length) {
    showTab("text");
    setFolded(lineOfStep.get(steps[0]), false);
    reveal(lineOfStep.get(steps[0]));
  }
}

// These keys work wherever the focus is, and bring it to the plan's text.
function inText(action) {
  return () => {
    showTab("text");
    byId("listing").focus({ preventScroll: true });
    action();
  };
}

const back = () => moveTo(run.at - 1), forward = () => moveTo(run.at + 1);
const by = (rows) => inText(() => moveCursor(rows()));
const digits = [..."0123456789"].map((key) => [key, () => {
  const choice = outcomeKeys(here()).indexOf(key);
  if (choice >= 0) take(choice);
}]);
const runKeys = [
  [data.steps?.boards ? "0–9" : "1–9", "take that outcome", Object.fromEntries(digits)],
  ["Backspace", "back", { Backspace: back }],
  ["F", "forward", { f: forward }],
  ["G", "run on", { g: runOn }],
  ["R", "restart", { r: restart }],
  ["U", "undo that", { u: undo }],
];
bindKeys([
  ...(world ? runKeys : []),
  ["/", "search", { "/": () => byId("search").focus() }],
  ["↑ ↓", "mark a line", {
    ArrowUp: by(() => -1), PageUp: by(() => -rowsInView()), Home: by(() => -Infinity),
    ArrowDown: by(() => 1), PageDown: by(rowsInView), End: by(() => Infinity),
  }],
  ["←", "fold", { ArrowLeft: inText(foldAtCursor) }],
  ["→", "unfold", { ArrowRight: inText(() => setFolded(listing.cursor, false)) }],
  ...(data.nodes ? [["Enter", "run to the marked line", { Enter: inText(() => activate(listing.cursor)) }]] : []),
  ...(data.tree ? [["T", "tree or text", { t: () => toggleTab("tree") }]] : []),
  ...(data.diagram ? [["P", "picture or text", { p: togglePicture }]] : []),
]);

byId("search").oninput = () => {
  showTab("text");
  search();
};
byId("search").onkeydown = (event) => {
  if (event.key === "Enter") nextMatch(event.shiftKey);
  else if (["Escape", "ArrowDown", "ArrowUp"].includes(event.key)) byId("listing").focus();
  else return;
  event.preventDefault();
};
byId("found").onclick = inText(() => nextMatch(false));
byId("text-tab").onclick = () => showTab("text");
byId("tree-tab").onclick = () => showTab("tree");
byId("picture-tab").onclick = () => byId("diagram").hidden && togglePicture();
byId("fold").onclick = foldAll;
byId("unfold").onclick = unfoldAll;
byId("back").onclick = back;
byId("forward").onclick = forward;
byId("onward").onclick = runOn;
byId("restart").onclick = restart;
byId("listing").onscroll = drawRows;
window.onresize = layOut;

byId("diagram").hidden = byId("tree").hidden = true;
byId("tree-tab").hidden = !data.tree;
byId("stepper").hidden = !world;
byId("copy").hidden ||= !world;
if (data.diagram) {
  startCamera(pickVertex);
  offerSnapshots(() => ["plan", [document.title]]);
}
if (!data.nodes && lines.length > MOST_UNFOLDED) foldAll();
else layOut();
// As in the plan's text, a long program gives way to a tree that is under half as long.
const isLong = lines.length > Math.max(LONGEST_PROGRAM, 2 * treeRows.length);
if (isLong && data.tree?.leafOf && data.tree.hasParts) showTab("tree");
if (world) keepLink(linkFields, restoreRun);
