// What every page does, and what its interactive views share. Users' text only ever becomes a text node.
const collator = new Intl.Collator("en", { numeric: true });

// Orders two cells, as numbers if both are. `sign` is 1 or -1; empty cells go last either way.
const compareCells = (a, b, sign) => !a - !b || sign * (parseFloat(a) - parseFloat(b) || collator.compare(a, b));

// A click on a column's head sorts by it, and another reverses that.
function sortOnClick(head, sort) {
  head.addEventListener("click", () => {
    const sign = head.ariaSort === "descending" ? 1 : -1;
    for (const other of head.parentNode.cells) other.ariaSort = null;
    head.ariaSort = sign > 0 ? "ascending" : "descending";
    sort(head.cellIndex, sign);
  });
}

for (const head of document.querySelectorAll("th")) {
  sortOnClick(head, (column, sign) => {
    const [, ...rows] = head.closest("table").rows;
    const text = (row) => row.cells[column]?.textContent ?? "";
    head.parentNode.after(...rows.sort((a, b) => compareCells(text(a), text(b), sign)));
  });
}

addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((part) => (part.open = true)));

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function swatch(background, className = "swatch") {
  const made = element("span", { className });
  made.style.background = background;
  return made;
}

const checkbox = (checked, onToggle, ...label) =>
  element("label", {}, element("input", { type: "checkbox", checked, onchange: ({ target }) => onToggle(target.checked) }), " ", ...label);

// A function that gives each atom its chain's colour.
function chainColours(atoms) {
  const colours = ["#56b4e9", "#e69f00", "#009e73", "#f0e442", "#2563a8", "#d55e00"];
  const chains = [...new Set(atoms.map(({ chain }) => chain))];
  return ({ chain }) => colours[chains.indexOf(chain) % colours.length];
}

// From dark blue at 0 through green to pale yellow at 1, as in the plots.
function heatColour(share) {
  const stops = [[16, 32, 84], [37, 99, 168], [110, 196, 170], [255, 252, 224]];
  const place = 3 * Math.min(Math.max(share, 0), 0.999);
  const [from, to] = stops.slice(Math.floor(place));
  return from.map((start, i) => Math.round(start + (to[i] - start) * (place % 1)));
}

const heatScale = (shares) => swatch(`linear-gradient(90deg, ${shares.map((s) => `rgb(${heatColour(s)})`)})`, "swatch scale");

const bytesOf = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));

// A 3Dmol viewer in this element; or null, with a message in its place.
function makeViewer(place) {
  try {
    return $3Dmol.createViewer(place, { antialias: true });
  } catch {
    place.replaceChildren(typeof $3Dmol === "undefined"
      ? "This molrun was built without its 3D viewer." : "This browser cannot show 3D, since it has no WebGL.");
    return null;
  }
}

// By the kind of view, the function that draws its data in an element.
const views = new Map();

addEventListener("DOMContentLoaded", () => {
  for (const place of document.querySelectorAll(".view")) {
    const data = JSON.parse(place.firstChild.textContent);
    views.get(data.kind)?.(place, data);
  }
});
