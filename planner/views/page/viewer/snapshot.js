// Saves the scene as a picture for a slide, with its caption below.

const NARROWEST_SAVED = 560, CAPTION_LINE = 22, CAPTION_CELL = 9.2;
const LONGEST_SIDE = 4000; // of a PNG, in pixels; phones refuse a canvas of much more than its square

function wrappedLines(text, columns) {
  return text.match(new RegExp(`\\S.{0,${columns - 1}}(?=\\s|$)|\\S{1,${columns}}`, "gu")) ?? [];
}

const WIDEST_WHOLE = 3000; // of a scene in a PNG; more would leave a thin line on a blank slide
const SLIDE = [1400, 760];

const fitsWhole = (kind) => {
  const { width, height } = area(extentOf(camera.scene));
  return camera.scene.vertices <= MOST_DETAILED && (kind === "svg" || Math.max(width, height) <= WIDEST_WHOLE);
};

// The part in view; or, if that is too far off to be read, the part around the focus.
function partToSave() {
  if (camera.scale >= LEAST_LEGIBLE) return [camera.box, camera.scale];
  const all = extentOf(camera.scene), focus = middle((vertices[camera.scene.focus] ?? vertices[0]).box);
  const halves = SLIDE.map((side, axis) => Math.min(side, all[axis + 2] - all[axis]) / 2);
  const [x, y] = halves.map((half, axis) => clamp(focus[axis], all[axis] + half, all[axis + 2] - half));
  return [[x - halves[0], y - halves[1], x + halves[0], y + halves[1]], 1];
}

function snapshot(captions, whole) {
  const { scene } = camera, [box, scale] = whole ? [extentOf(scene), 1] : partToSave();
  const { group, paint } = painter();
  paint(scene, box, scale);
  const [across, down] = [area(box).width * scale, area(box).height * scale];
  const width = Math.ceil(Math.max(across, NARROWEST_SAVED));
  const growth = Math.max(1, width / 1100); // a wide picture is shrunk to fit its slide
  const columns = Math.floor((width / growth - 30) / CAPTION_CELL);
  const lines = captions.flatMap((caption) => wrappedLines(caption, columns));
  const height = Math.ceil(down + (lines.length + 0.7) * CAPTION_LINE * growth);
  const viewBox = Object.values(area(box)).join(" ");
  const font = { "font-family": "Helvetica, Arial, sans-serif", "font-size": 17 * growth };
  const texts = lines.map((line, row) =>
    shape("text", { x: width / 2, y: down + (row + 1) * CAPTION_LINE * growth }, line),
  );
  return shape(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}` },
    shape("rect", { width, height, fill: "#fff" }),
    shape("svg", { x: (width - across) / 2, width: across, height: down, viewBox }, group),
    shape("g", { ...font, fill: INK, "text-anchor": "middle" }, ...texts),
  );
}

async function rasterised(svg) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  await image.decode();
  const scale = Math.min(2, LONGEST_SIDE / Math.max(image.width, image.height));
  const [width, height] = [image.width, image.height].map((side) => Math.ceil(side * scale));
  const canvas = Object.assign(element("canvas"), { width, height });
  canvas.getContext("2d").drawImage(image, 0, 0, width, height);
  return new Promise((done) => canvas.toBlob(done));
}

// `describe` gives the file's name and the captions, as they are at the time.
function offerSnapshots(describe) {
  for (const kind of ["png", "svg"]) {
    byId(`save-${kind}`).onclick = async () => {
      const [name, captions] = describe();
      const svg = new XMLSerializer().serializeToString(snapshot(captions, fitsWhole(kind)));
      if (!fitsWhole(kind)) {
        notify(`The diagram is too large for one picture, so a part is saved.${fitsWhole("svg") ? " Save SVG has all of it." : ""}`);
      }
      try {
        const file = kind === "png" ? await rasterised(svg) : new Blob([svg], { type: "image/svg+xml" });
        const href = URL.createObjectURL(file);
        Object.assign(element("a"), { href, download: `${name}.${kind}` }).click();
        setTimeout(() => URL.revokeObjectURL(href), 60_000);
      } catch (error) {
        notify(`The picture could not be saved: ${error.message}`);
      }
    };
  }
}
