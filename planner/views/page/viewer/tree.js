// The plan as a decision tree. The lines from its root to the present step's leaf are marked.

const treeRows = (data.tree?.lines ?? []).map(([depth, text, kind, leaf]) => {
  const made = element("div", text, `row ${kind}`);
  made.style.setProperty("--depth", depth);
  const isLeaf = kind === "action" || kind === "quit";
  if (isLeaf && data.tree.leafOf) made.onclick = () => keepingInPlace(byId("plan"), () => visitLeaf(leaf));
  return { made, depth, leaf: isLeaf ? leaf : undefined };
});
byId("tree").append(...treeRows.map(({ made }) => made));

function visitLeaf(leaf) {
  const { leafOf } = data.tree, onward = world.route(here().node, ({ step }) => leafOf[step] === leaf && []);
  visit(onward?.step ?? leafOf.indexOf(leaf));
}

function showTree() {
  const wanted = data.tree?.leafOf?.[here().step];
  const at = wanted === undefined ? -1 : treeRows.findIndex(({ leaf }) => leaf === wanted);
  let depth = Infinity;
  for (let number = treeRows.length - 1; number >= 0; number--) {
    const row = treeRows[number], isOnPath = number <= at && row.depth < depth && row.depth > 0;
    if (isOnPath) depth = row.depth;
    row.made.classList.toggle("here", isOnPath);
  }
  if (at < 0) return;
  const view = byId("tree"), { offsetTop, offsetHeight } = treeRows[at].made;
  if (offsetTop < view.scrollTop || offsetTop + offsetHeight > view.scrollTop + view.clientHeight) {
    view.scrollTop = offsetTop - view.clientHeight / 2;
  }
}
