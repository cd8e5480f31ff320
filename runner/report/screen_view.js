// The ranking of a screen: a heat map, and a table to sort and filter. Only a page of rows is drawn at a time, so
// ten thousand are as quick as a hundred.
const rowsAPage = 100;

// Where each entry lies in the heat map. If all are named "bait+prey" or "bait_and_prey", and there are several of
// each, it has a row for each bait. Otherwise the entries follow each other by rank, like words on a page.
function layOutScreen(entries, width) {
  const separator = entries.every(({ name }) => name.split("+").length === 2) ? "+" : "_and_";
  const pairs = entries.map(({ name }) => name.split(separator));
  const [baits, preys] = [0, 1].map((side) => [...new Set(pairs.map((pair) => pair[side]))].sort(collator.compare));
  const [fewer, more] = [baits, preys].sort((a, b) => a.length - b.length);
  const isUnique = new Set(entries.map(({ name }) => name)).size === entries.length;
  if (pairs.every((pair) => pair.length === 2) && isUnique && fewer.length > 1 && more.length <= width / 2) {
    const [rowOf, columnOf] = [baits, preys].map((names) => new Map(names.map((name, i) => [name, i])));
    return { baits, preys, columns: preys.length, rows: baits.length, places: pairs.map(([bait, prey]) => [columnOf.get(prey), rowOf.get(bait)]) };
  }
  const columns = Math.min(entries.length, Math.max(20, Math.ceil(Math.sqrt(4 * entries.length))));
  return { columns, rows: Math.ceil(entries.length / columns), places: entries.map((_, i) => [i % columns, Math.floor(i / columns)]) };
}

function makeHeatMap(entries, scoreName, width, urlOf) {
  const { baits, preys, columns, rows, places } = layOutScreen(entries, width);
  const cellFor = (margin) => Math.max(1, Math.floor(Math.min(32, (width - margin) / columns, 600 / rows)));
  const margin = baits && cellFor(100) >= 12 ? 100 : 0; // for the names, if there is room
  const cell = cellFor(margin);
  const [across, down] = [margin + cell * columns, margin + cell * rows];
  const canvas = element("canvas", { className: "heat-map", width: 2 * across, height: 2 * down, ariaLabel: "Heat map" });
  canvas.style.width = `min(100%, ${across}px)`;
  const pen = canvas.getContext("2d");
  pen.scale(2, 2);
  const entryAt = new Map();
  entries.forEach((entry, i) => {
    const [x, y] = places[i];
    const side = cell > 5 ? cell - 1 : cell;
    entryAt.set(y * columns + x, entry);
    pen.fillStyle = entry.score === null ? "#dde2e9" : `rgb(${heatColour(1 - entry.score)})`;
    pen.fillRect(margin + cell * x, margin + cell * y, side, side);
  });
  if (margin > 0) {
    const short = (name) => (name.length > 14 ? `${name.slice(0, 13)}…` : name);
    Object.assign(pen, { fillStyle: "#1c2430", font: "11px system-ui", textBaseline: "middle", textAlign: "right" });
    baits.forEach((name, y) => pen.fillText(short(name), margin - 4, margin + cell * (y + 0.5), margin - 4));
    pen.rotate(-Math.PI / 2);
    pen.textAlign = "left";
    preys.forEach((name, x) => pen.fillText(short(name), 4 - margin, margin + cell * (x + 0.5), margin - 4));
  }

  const readout = element("p", { className: "readout" });
  function entryUnder(event) {
    const { left, top, width: shown } = canvas.getBoundingClientRect();
    const [x, y] = [event.clientX - left, event.clientY - top].map((offset) => Math.floor(((offset * across) / shown - margin) / cell));
    return x >= 0 && x < columns ? entryAt.get(y * columns + x) : undefined;
  }
  canvas.onpointermove = (event) => {
    const entry = entryUnder(event);
    readout.textContent = entry ? `${entry.name}: ${entry.cells[0]} of ${entries.length}, ${scoreName} ${entry.score ?? "unknown"}` : "";
  };
  canvas.onclick = (event) => {
    const entry = entryUnder(event);
    // A page inside a notebook has no address for the link to start from.
    if (entry?.link && location.protocol !== "about:") location.href = urlOf(entry);
  };
  const order = baits ? "A row for each first partner, and a column for each second." : "By rank, from the top left.";
  return [canvas, element("p", { className: "note" }, `${scoreName}: 0`, heatScale([1, 2 / 3, 1 / 3, 0]), `1. ${order}`), readout];
}

views.set("screen", (place, { header, score_name: scoreName, entries }) => {
  const urlOf = ({ link }) => `${place.dataset.base}/${link.split("/").map(encodeURIComponent).join("/")}`;
  const search = element("input", { type: "search", placeholder: "Filter by name", ariaLabel: "Filter by name" });
  const least = element("input", { type: "number", min: 0, max: 1, step: 0.05, value: 0 });
  const count = element("span", { className: "count", ariaLive: "polite" });
  const more = element("button", {}, `Show ${rowsAPage} more`);
  const head = element("tr", {}, ...header.map((name) => element("th", {}, name)));
  const body = element("tbody");
  place.append(...makeHeatMap(entries, scoreName, place.clientWidth || 800, urlOf),
    element("div", { className: "controls" }, search, element("label", {}, `${scoreName} at least `, least), count),
    element("div", { className: "table" }, element("table", {}, element("thead", {}, head), body)), more);
  place.classList.add("screen");

  const sorted = [...entries];
  let matching = [];
  const rowOf = (entry) => element("tr", {}, ...entry.cells.map((text, column) => element("td",
    { className: text.length > 40 ? "long" : "" }, column === 1 && entry.link ? element("a", { href: urlOf(entry) }, text) : text)));
  function showMore() {
    body.append(...matching.slice(body.rows.length, body.rows.length + rowsAPage).map(rowOf));
    more.hidden = body.rows.length >= matching.length;
  }
  function refresh() {
    const wanted = search.value.toLowerCase().split(/\s+/);
    matching = sorted.filter(({ name, score }) => (score ?? 0) >= Number(least.value) && wanted.every((word) => name.toLowerCase().includes(word)));
    count.textContent = `${matching.length} of ${entries.length}`;
    body.replaceChildren();
    showMore();
  }
  for (const cell of head.cells) {
    sortOnClick(cell, (column, sign) => {
      sorted.sort((a, b) => compareCells(a.cells[column], b.cells[column], sign));
      refresh();
    });
  }
  search.oninput = least.oninput = refresh;
  more.onclick = showMore;
  refresh();
});
