// What both pages have: their data, keys, notices, a link to the place shown, and a large state.

const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const grouped = (number) => number.toLocaleString("en");

// Names only ever reach the page as text nodes.
function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function button(text, onclick) {
  return Object.assign(element("button", text), { type: "button", onclick });
}

function notify(text, ...offers) {
  byId("notice").replaceChildren(text, ...offers, button("Close", clearNotice));
}

function clearNotice() {
  byId("notice").replaceChildren();
}

// The footer is written from the bindings themselves, so it cannot promise what they do not do.
// Each is [keys as shown, what they do, {key: action}].
function bindKeys(bindings) {
  const actions = new Map(bindings.flatMap(([, , keys]) => Object.entries(keys)));
  for (const [shown, says] of bindings) {
    const entry = element("span");
    entry.append(...shown.split(" ").map((key) => element("kbd", key)), ` ${says}`);
    byId("keys").append(entry);
  }
  document.onkeydown = (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (target.matches("input[type=search]")) return;
    if (target.matches("select") && /^(ArrowUp|ArrowDown|Enter|\S)$/.test(key)) return;
    if (target.matches("button") && (key === "Enter" || key === " ")) return;
    const action = actions.get(key.length === 1 ? key.toLowerCase() : key);
    if (!action) return;
    event.preventDefault();
    action(event);
  };
}

// A clicked button must not take the focus, or Enter and Space would press it again.
document.onmousedown = (event) => {
  if (!event.target.closest("button")) return;
  event.preventDefault();
  window.focus();
  document.activeElement.blur();
};

// The address keeps the place. In a notebook's frame there is no address.
const link = { kept: location.protocol !== "about:", fields: () => ({}), timer: 0 };

function keepLink(fields, restore) {
  link.fields = fields;
  window.onhashchange = () => restore(new URLSearchParams(location.hash.slice(1)));
  window.onhashchange();
}

function checksum(value) {
  let sum = 0;
  for (const letter of JSON.stringify(value)) sum = (Math.imul(sum, 31) + letter.codePointAt(0)) >>> 0;
  return sum.toString(36);
}

function writeLink() {
  history.replaceState(null, "", `#${new URLSearchParams(link.fields())}`);
}

// Browsers refuse to change the address more than some ten times a second.
function updateLink() {
  clearTimeout(link.timer);
  if (link.kept) link.timer = setTimeout(writeLink, 150);
}

byId("copy").hidden = !link.kept;
byId("copy").onclick = async () => {
  writeLink();
  try {
    await navigator.clipboard.writeText(location.href);
    notify("The link is copied. It opens this file just here.");
  } catch {
    notify(`Copy this link: ${location.href}`);
  }
};
byId("enlarge").hidden = !document.fullscreenEnabled;
byId("enlarge").onclick = () =>
  document.fullscreenElement
    ? document.exitFullscreen()
    : document.documentElement.requestFullscreen();
byId("summary").textContent = data.summary;

const isBoard = (text) => text.includes("\n");

function portrait(text, drawing) {
  if (drawing !== undefined) {
    const [address, width, height] = data.drawings[drawing];
    const image = Object.assign(element("img"), { src: address, alt: text });
    image.style.setProperty("--ratio", width / height);
    return image;
  }
  const made = element("pre", text, isBoard(text) ? "board" : "");
  const rows = text.split("\n");
  made.style.setProperty("--rows", rows.length);
  made.style.setProperty("--columns", rows.reduce((most, row) => Math.max(most, row.length), 1));
  return made;
}
