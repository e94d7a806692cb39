// Saves the scene as a picture for a slide, with its caption below.

const NARROWEST_SAVED = 560, CAPTION_LINE = 22, CAPTION_CELL = 9.2;
const LONGEST_SIDE = 4000; // of a PNG, in pixels; phones refuse a canvas of much more than its square

function wrappedLines(text, columns) {
  return text.match(new RegExp(`\\S.{0,${columns - 1}}(?=\\s|$)|\\S{1,${columns}}`, "gu")) ?? [];
}

// All of a scene that can be drawn in detail, and otherwise the part in view.
function snapshot(captions) {
  const { scene } = camera, whole = scene.vertices <= MOST_DETAILED;
  const box = whole ? extentOf(scene) : camera.box, scale = whole ? 1 : camera.scale;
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
      const svg = new XMLSerializer().serializeToString(snapshot(captions));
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
