// Which part of the diagram is in view. Left alone, it shows all that can be read at once, and
// otherwise follows the focus. It can be dragged, pinched and zoomed.

const LEAST_LEGIBLE = 0.6, FOLLOWING = 0.8, LARGEST_FITTED = 1.7; // scales, at the usual text size

const camera = { x: 0, y: 0, scale: 1, chosen: 0, whole: false, scene: null, box: null };
const screenPainter = data.diagram && painter();
const everything = data.diagram && extentOf({ vertices: vertices.length, edges: edges.length });

function viewSize() {
  const { clientWidth, clientHeight } = byId("window");
  return [clientWidth, clientHeight];
}

function scaleToFit(box) {
  const { width, height } = area(box), [across, down] = viewSize();
  return Math.min(across / width, down / height);
}

function repaint() {
  const [across, down] = viewSize().map((side) => side / camera.scale / 2);
  camera.box = [camera.x - across, camera.y - down, camera.x + across, camera.y + down];
  byId("canvas").setAttribute("viewBox", Object.values(area(camera.box)).join(" "));
  byId("whole").setAttribute("aria-pressed", camera.whole);
  screenPainter.paint(camera.scene, padded(camera.box, 20), camera.scale);
}

// Along one axis: stay put while the focus is well inside, and never show more blank than need be.
function followed(centre, half, focus, least, most) {
  if (most - least <= 2 * half) return (least + most) / 2;
  return clamp(Math.abs(focus - centre) > 0.6 * half ? focus : centre, least + half, most - half);
}

function aim() {
  if (!camera.scene || !viewSize().every(Boolean)) return;
  const unit = parseFloat(getComputedStyle(document.documentElement).fontSize) / 15;
  const legible = (box) => scaleToFit(box) >= LEAST_LEGIBLE * unit;
  const box = !camera.chosen && legible(everything) ? everything : extentOf(camera.scene);
  const fitted = camera.whole || legible(box);
  const scale = fitted ? Math.min(scaleToFit(box), LARGEST_FITTED * unit) : FOLLOWING * unit;
  camera.scale = camera.chosen || scale;
  const [across, down] = viewSize().map((side) => side / camera.scale / 2);
  const [x, y] = middle((vertices[camera.scene.focus] ?? vertices[0]).box);
  camera.x = followed(camera.x, across, x, box[0], box[2]);
  camera.y = followed(camera.y, down, y, box[1], box[3]);
  repaint();
}

function showScene(scene) {
  camera.scene = scene;
  aim();
}

// The point that is (dx, dy) pixels from the middle of the view stays where it is.
function zoom(factor, dx = 0, dy = 0) {
  const scale = clamp(camera.scale * factor, Math.min(0.3, scaleToFit(everything)), 8);
  camera.x += dx / camera.scale - dx / scale;
  camera.y += dy / camera.scale - dy / scale;
  Object.assign(camera, { scale, chosen: scale, whole: false });
  repaint();
}

function zoomOnFocus(factor) {
  if (!camera.box) return;
  zoom(factor);
  aim();
}

function toggleWhole() {
  Object.assign(camera, { chosen: 0, whole: !camera.whole });
  aim();
}

// `pick` is told of a vertex that is clicked or tapped.
function startCamera(pick) {
  const canvas = byId("canvas"), pointers = new Map();
  let pressed, travelled;
  const fromMiddle = ({ clientX, clientY }) => {
    const { x, y, width, height } = canvas.getBoundingClientRect();
    return [clientX - x - width / 2, clientY - y - height / 2];
  };
  canvas.append(screenPainter.group);
  canvas.onpointerdown = (event) => {
    if (event.button) return;
    pointers.set(event.pointerId, fromMiddle(event));
    pressed = pointers.size === 1 && event.target.closest("[data-vertex]");
    travelled = 0;
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    if (!pointers.has(event.pointerId)) return;
    const [oldX, oldY] = pointers.get(event.pointerId), [x, y] = fromMiddle(event);
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    pointers.set(event.pointerId, [x, y]);
    travelled += Math.hypot(x - oldX, y - oldY);
    if (other) {
      const apart = (a, b) => Math.max(1, Math.hypot(a - other[0], b - other[1]));
      zoom(apart(x, y) / apart(oldX, oldY), ...other);
    } else {
      camera.x = clamp(camera.x - (x - oldX) / camera.scale, everything[0], everything[2]);
      camera.y = clamp(camera.y - (y - oldY) / camera.scale, everything[1], everything[3]);
      repaint();
    }
  };
  canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
  canvas.onpointerup = (event) => {
    if (pointers.delete(event.pointerId) && pressed && travelled < 8) pick(+pressed.dataset.vertex);
  };
  // A bare wheel is left to scroll the page or the notebook. A touchpad's pinch comes with Ctrl.
  canvas.onwheel = (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoom(Math.exp(-clamp(event.deltaY, -25, 25) / 100), ...fromMiddle(event));
  };
  byId("zoom-in").onclick = () => zoomOnFocus(1.4);
  byId("zoom-out").onclick = () => zoomOnFocus(1 / 1.4);
  byId("whole").onclick = toggleWhole;
  new ResizeObserver(aim).observe(byId("window"));
}
