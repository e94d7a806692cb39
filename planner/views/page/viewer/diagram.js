// Draws `data.diagram` as SVG. Only what is in view exists as elements, so its size hardly matters.
// Looks are plain attributes, which any program that opens a saved picture understands.
//
// A scene is {vertices, edges, mark(vertex), status(edge), focus, lit}. The first two say how many
// are there so far; a mark is {status, note, rank}; and `lit` is the set of edges to highlight.

const { vertices = [], edges = [], looks, turns, metrics } = data.diagram ?? {};
const MOST_DETAILED = 500; // vertices in view; more are drawn as bare blocks
const MOST_PASSING = 200; // edges that have an end out of view
const INK = "#1f2933", HALO = "#fcd34d";
const MONO = 'Menlo, Consolas, "DejaVu Sans Mono", monospace';

function shape(tag, attributes = {}, ...children) {
  const made = document.createElementNS(byId("canvas").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// Boxes are [left, top, right, bottom].
const overlaps = (a, b) => a[0] <= b[2] && b[0] <= a[2] && a[1] <= b[3] && b[1] <= a[3];
const padded = ([left, top, right, bottom], by) => [left - by, top - by, right + by, bottom + by];
const middle = ([left, top, right, bottom]) => [(left + right) / 2, (top + bottom) / 2];
const area = ([x, y, right, bottom]) => ({ x, y, width: right - x, height: bottom - y });

function include(box, x, y) {
  [box[0], box[1]] = [Math.min(box[0], x), Math.min(box[1], y)];
  [box[2], box[3]] = [Math.max(box[2], x), Math.max(box[3], y)];
}

for (const vertex of vertices) {
  vertex.extent = [...vertex.box];
  vertex.extent[2] += vertex.aside ?? 0;
}
for (const edge of edges) {
  edge.extent = edge.box ? [...edge.box] : [Infinity, Infinity, -Infinity, -Infinity];
  for (let at = 0; at < edge.path.length; at += 2) {
    include(edge.extent, edge.path[at], edge.path[at + 1]);
  }
}

function extentOf(scene) {
  const box = [...vertices[0].box];
  for (const { extent } of [...vertices.slice(0, scene.vertices), ...edges.slice(0, scene.edges)]) {
    include(box, extent[0], extent[1]);
    include(box, extent[2], extent[3]);
  }
  return padded(box, 18);
}

function stroked(look, width = look.width) {
  const dashes = look.dashed ? { "stroke-dasharray": "5 3" } : {};
  return { stroke: look.stroke, "stroke-width": width, ...dashes };
}

// Spaces that cannot collapse keep a board's columns in line.
function textLines(lines, x, top, attributes = {}) {
  return lines.map((line, row) => {
    const y = top + (row + 0.76) * metrics.line;
    return shape("text", { x, y, ...attributes }, line.replaceAll(" ", "\u00a0"));
  });
}

function outline({ shape: kind, sign, box }, attributes) {
  const [left, top, right, bottom] = box, [x, y] = middle(box);
  if (!sign) return shape("rect", { ...area(box), rx: kind === "and" ? 15 : 5, ...attributes });
  if (kind === "chance") return shape("circle", { cx: x, cy: y, r: x - left, ...attributes });
  const [base, apex] = kind === "max" ? [bottom, top] : [top, bottom];
  const points = `${left - 3},${base} ${right + 3},${base} ${x},${apex}`;
  return shape("polygon", { points, "stroke-linejoin": "round", ...attributes });
}

function badge(text, x, y, fill) {
  const label = shape("text", { x, y: y + 4, fill: "#fff", "font-size": 11 }, text);
  return [shape("circle", { cx: x, cy: y, r: 8.5, fill }), label];
}

function signContents({ shape: kind, lines, box }, notes) {
  const [x, y] = middle(box), shift = { max: 9, min: -9, chance: 0 }[kind];
  const beside = { "text-anchor": "start", fill: looks.best.stroke, "font-weight": "bold" };
  return [
    ...textLines(lines, x, y + shift - metrics.line / 2),
    ...textLines(notes, box[2] + 5, y - (notes.length * metrics.line) / 2, beside),
  ];
}

function cardContents({ shape: kind, lines, drawing, box }, notes) {
  const [x, y] = middle(box), heading = turns[kind] ? [turns[kind]] : [];
  const [address, width, height = 0] = data.drawings[drawing] ?? [];
  const top = y - (height + (heading.length + lines.length + notes.length) * metrics.line) / 2;
  const body = top + heading.length * metrics.line;
  const below = body + height + lines.length * metrics.line + 1;
  const board = lines.length > 1 && Math.max(...lines.map((line) => line.length));
  return [
    ...textLines(heading, x, top - 2, { fill: looks.open.stroke, "font-size": 12 }),
    ...(address ? [shape("image", { href: address, x: x - width / 2, y: body, width, height })] : []),
    ...textLines(lines.map((line) => line.padEnd(board)), x, body + height),
    ...textLines(notes, x, below, { fill: looks.best.stroke, "font-weight": "bold" }),
  ];
}

function drawVertex(number, scene) {
  const vertex = vertices[number], { status, note, rank } = scene.mark(number);
  const look = looks[status], [left, top, right] = vertex.box;
  const made = shape("g", { "data-vertex": number, fill: status === "pruned" ? look.stroke : INK });
  made.append(shape("title", {}, `${vertex.label}: ${look.name}`));
  if (number === scene.focus) {
    made.append(outline(vertex, { class: "focus", fill: HALO, stroke: HALO, "stroke-width": 14 }));
  }
  made.append(outline(vertex, { fill: look.fill, ...stroked(look) }));
  made.append(...(vertex.sign ? signContents : cardContents)(vertex, note ? note.split("\n") : []));
  if (look.badge && !vertex.sign) made.append(...badge(look.badge, right, top, look.stroke));
  if (rank) made.append(...badge(rank, left, top, looks.open.stroke));
  return made;
}

const pathOf = ({ path }) => `M${path.slice(0, 2)}${path.length > 4 ? "C" : "L"}${path.slice(2)}`;
const edgeLook = (status) => (status === "open" ? looks.expanded : looks[status]);

function arrowhead({ path }, look) {
  const [x, y] = path.slice(-2);
  let from = path.length - 4;
  while (from > 0 && Math.hypot(x - path[from], y - path[from + 1]) < 2) from -= 2;
  const angle = (Math.atan2(y - path[from + 1], x - path[from]) * 180) / Math.PI;
  const transform = `translate(${x} ${y}) rotate(${angle}) scale(${0.8 + look.width / 7})`;
  return shape("path", { d: "M1 0L-9 4V-4z", transform, fill: look.stroke });
}

function drawEdge(number, scene) {
  const edge = edges[number], look = edgeLook(scene.status(number));
  const line = { d: pathOf(edge), fill: "none" }, made = shape("g");
  if (scene.lit.has(number)) made.append(shape("path", { ...line, stroke: HALO, "stroke-width": 8 }));
  made.append(shape("path", { ...line, ...stroked(look) }));
  if (data.diagram.arrowheads) made.append(arrowhead(edge, look));
  return made;
}

function drawLabel(number, scene) {
  const { lines, box } = edges[number];
  const paper = shape("rect", { ...area(box), rx: 4, fill: "#fff", opacity: 0.88 });
  const look = { fill: edgeLook(scene.status(number)).stroke, "font-size": 13 };
  return shape("g", look, paper, ...textLines(lines, middle(box)[0], box[1]));
}

// From afar, one path for each look stands for thousands of elements.
function drawBlocks(shown, scene, scale) {
  const blocks = new Map(), least = 1.5 / scale;
  const block = (number, size) => {
    const { x, y, width, height } = area(vertices[number].box);
    const [across, down] = [Math.max(width, size), Math.max(height, size)];
    return `M${x} ${y}h${across}v${down}h${-across}z`;
  };
  for (const number of shown.vertices) {
    const { stroke } = looks[scene.mark(number).status];
    blocks.set(stroke, (blocks.get(stroke) ?? "") + block(number, least));
  }
  const lines = shown.edges.slice(0, 4 * MOST_DETAILED).map((number) => pathOf(edges[number]));
  const made = [...blocks].map(([fill, d]) => shape("path", { d, fill }));
  const faint = { fill: "none", stroke: looks.pruned.stroke, "stroke-width": 0.5 / scale };
  made.unshift(shape("path", { d: lines.join(""), ...faint }));
  if (scene.focus >= 0) made.push(shape("path", { d: block(scene.focus, 8 * least), fill: HALO }));
  return made;
}

function inView(scene, box) {
  const seen = new Uint8Array(scene.vertices), shown = { vertices: [], edges: [] };
  for (let number = 0; number < scene.vertices; number++) {
    seen[number] = overlaps(vertices[number].extent, box);
    if (seen[number]) shown.vertices.push(number);
  }
  const byEndsSeen = [[], [], shown.edges];
  for (let number = 0; number < scene.edges; number++) {
    const { ends, extent } = edges[number], count = seen[ends[0]] + seen[ends[1]];
    // An edge that only crosses the view says little, and there can be thousands.
    if (count || (scene.edges <= MOST_DETAILED && overlaps(extent, box))) {
      byEndsSeen[scene.lit.has(number) ? 2 : count].push(number);
    }
  }
  shown.edges.push(...[...byEndsSeen[1], ...byEndsSeen[0]].slice(0, MOST_PASSING));
  return shown;
}

// A group of elements, of which only those whose key has changed are drawn again.
function layer(draw, keyOf) {
  const group = shape("g"), drawn = new Map();
  function update(numbers, scene) {
    const keys = new Map(numbers.map((number) => [number, keyOf(number, scene)]));
    for (const [number, { key, made }] of drawn) {
      if (keys.get(number) === key) continue;
      made.remove();
      drawn.delete(number);
    }
    for (const [number, key] of keys) {
      if (!drawn.has(number)) drawn.set(number, { key, made: group.appendChild(draw(number, scene)) });
    }
  }
  return { group, update };
}

// The group to put in an <svg>, and how to paint in it the part of a scene that lies in a box.
function painter() {
  const edgeKey = (number, scene) => `${scene.status(number)} ${scene.lit.has(number)}`;
  const vertexKey = (number, scene) => JSON.stringify([scene.mark(number), number === scene.focus]);
  const layers = [layer(drawEdge, edgeKey), layer(drawLabel, edgeKey), layer(drawVertex, vertexKey)];
  const blocks = shape("g");
  const font = { "font-family": MONO, "font-size": metrics.font, "text-anchor": "middle" };
  function paint(scene, box, scale) {
    const shown = inView(scene, box), afar = shown.vertices.length > MOST_DETAILED;
    blocks.replaceChildren(...(afar ? drawBlocks(shown, scene, scale) : []));
    const parts = [shown.edges, shown.edges.filter((number) => edges[number].box), shown.vertices];
    layers.forEach(({ update }, place) => update(afar ? [] : parts[place], scene));
  }
  return { group: shape("g", font, blocks, ...layers.map(({ group }) => group)), paint };
}

function showLegend(statuses) {
  for (const [status, look] of Object.entries(looks)) {
    if (!statuses.has(status)) continue;
    const entry = element("span", `${look.badge} ${look.name}`.trim());
    entry.style.border = `1px ${look.dashed ? "dashed" : "solid"} ${look.stroke}`;
    entry.style.background = look.fill;
    byId("legend").append(entry);
  }
}
