// A predicted model in 3D, coloured by pLDDT. Dragging over the PAE plot picks out two stretches of the model, and a
// click on the model marks that residue in the plot.
const plddtBands = [[90, "#0053d6", "over 90"], [70, "#65cbf3", "70 to 90"], [50, "#ffdb13", "50 to 70"], [-1, "#ff7d45", "under 50"]];
const pickedColours = { scored: "#cc2f8a", aligned: "#009e73", other: "#e3e6ea" };
const referenceColour = "#6b7280";

// Gives each atom of a polymer the index of its residue in molrun's list. Residues are matched by the position of
// their CA or C1' atom, since programs disagree on the names of chains.
function indexResidues(atoms, residues) {
  const nearX = new Map();
  residues.forEach(({ at }, index) => {
    for (const x of new Set([Math.round(at[0] - 0.01), Math.round(at[0] + 0.01)])) {
      (nearX.get(x) ?? nearX.set(x, []).get(x)).push(index);
    }
  });
  const taken = new Set();
  let group = [];
  const finishGroup = () => {
    const anchors = group.filter(({ atom }) => /^(CA|C1['*])$/.test(atom.replaceAll('"', "")));
    const matches = anchors.flatMap(({ x, y, z }) => (nearX.get(Math.round(x)) ?? []).filter(
      (i) => Math.hypot(x - residues[i].at[0], y - residues[i].at[1], z - residues[i].at[2]) < 0.01));
    const index = matches.find((i) => !taken.has(i)); // a collapsed model has several in one place
    taken.add(index);
    for (const atom of group) atom.residueIndex = index;
    group = [];
  };
  for (const atom of atoms) {
    if (group.length && ["chain", "resi", "icode", "resn"].some((key) => atom[key] !== group[0][key])) finishGroup();
    group.push(atom);
  }
  finishGroup();
}

// The plot, with the chains' borders. `onPick` gets the two ranges of residues that are dragged over, or null.
function makePaePlot({ pae, residues }, onPick, onHover) {
  const [size, margin, count, values] = [640, 44, residues.length, bytesOf(pae.values)];
  const canvas = element("canvas", { width: size + margin, height: size + margin, ariaLabel: "PAE plot" });
  const picture = element("canvas", { width: pae.side, height: pae.side });
  const pixels = new ImageData(pae.side, pae.side);
  values.forEach((value, i) => pixels.data.set([...heatColour(value / 254), 255], 4 * i));
  picture.getContext("2d").putImageData(pixels, 0, 0);
  const at = (residue) => margin + (size * residue) / count;
  const starts = residues.flatMap(({ chain }, i) => (chain !== residues[i - 1]?.chain ? [i] : []));

  function draw(boxes = []) {
    const pen = canvas.getContext("2d");
    pen.clearRect(0, 0, canvas.width, canvas.height);
    Object.assign(pen, { imageSmoothingEnabled: false, font: "24px system-ui", textAlign: "center", textBaseline: "middle", lineWidth: 2, strokeStyle: "#d55e00" });
    pen.drawImage(picture, margin, margin, size, size);
    starts.forEach((start, i) => {
      const [from, to] = [at(start), at(starts[i + 1] ?? count)];
      if (i > 0) [[from, margin, 0, size], [margin, from, size, 0]].forEach((line) => pen.strokeRect(...line));
      if (to - from < 20) return;
      pen.fillText(residues[start].chain, (from + to) / 2, margin / 2);
      pen.fillText(residues[start].chain, margin / 2, (from + to) / 2);
    });
    Object.assign(pen, { strokeStyle: pickedColours.scored, lineWidth: 4 });
    for (const [x, y] of boxes) pen.strokeRect(at(x[0]), at(y[0]), at(x[1] + 1) - at(x[0]), at(y[1] + 1) - at(y[0]));
  }

  function residuesAt(event) {
    const { left, top, width } = canvas.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top].map((offset) =>
      Math.min(Math.max(Math.floor((((offset * canvas.width) / width - margin) / size) * count), 0), count - 1));
  }

  const blockOf = (residue) => Math.ceil(((residue + 1) * pae.side) / count) - 1;
  let start = null;
  const rangesTo = (event) => residuesAt(event).map((end, axis) => [start[axis], end].sort((a, b) => a - b));
  canvas.onpointerdown = (event) => {
    start = residuesAt(event);
    if (event.isTrusted) canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    const [x, y] = residuesAt(event);
    if (start) draw([rangesTo(event)]);
    else onHover(x, y, values[blockOf(y) * pae.side + blockOf(x)] / 8);
  };
  canvas.onpointerup = (event) => {
    if (!start) return;
    const ranges = rangesTo(event);
    const isClick = ranges.every(([first, last]) => first === last);
    start = null;
    draw(isClick ? [] : [ranges]);
    onPick(isClick ? null : ranges);
  };
  draw();
  return { canvas, mark: (i) => draw([[[i, i], [0, count - 1]], [[0, count - 1], [i, i]]]) };
}

views.set("model", (place, data) => {
  const residues = data.residues ?? [];
  const nameOf = (i) => `${residues[i].chain} ${residues[i].name} ${residues[i].number}`;
  const stage = element("div", { className: "structure" });
  const panes = element("div", { className: "panes" }, stage);
  const legend = element("div", { className: "controls" }, "pLDDT",
    ...plddtBands.map(([, colour, label]) => element("span", {}, swatch(colour), label)));
  const readout = element("p", { className: "readout", ariaLive: "polite" });
  const picked = element("p", { className: "picked" });
  place.append(panes, legend, picked);

  let paint = () => {};
  const plot = data.pae && makePaePlot(data, (ranges) => {
    picked.replaceChildren(...(ranges ?? []).flatMap(([first, last], axis) =>
      [swatch(Object.values(pickedColours)[axis]), `${nameOf(first)} to ${nameOf(last)}. `]), ranges ? "Click the plot to see all again." : "");
    paint(ranges);
  }, (x, y, error) => (readout.textContent = `${nameOf(x)}, aligned on ${nameOf(y)}: about ${error.toFixed(0)} Å`));
  if (plot) {
    panes.append(element("figure", { className: "pae" }, plot.canvas,
      element("figcaption", {}, "PAE: 0 Å (sure)", heatScale([0, 1 / 3, 2 / 3, 1]), "30 Å", readout)));
  }

  const viewer = makeViewer(stage);
  if (!viewer) return;
  const model = viewer.addModel(data.model, data.model.includes("_atom_site.") ? "cif" : "pdb", { doAssembly: false });
  const atoms = model.selectedAtoms({});
  indexResidues(atoms, residues);
  const isLigand = (atom) => (residues.length ? atom.residueIndex === undefined : atom.hetflag);
  let byChain = null;
  paint = (ranges) => {
    const colorfunc = ({ residueIndex: i, b, chain }) => {
      if (!ranges && byChain) return byChain({ chain });
      if (!ranges) return plddtBands.find(([least]) => (residues[i]?.plddt ?? b) >= least)[1];
      return Object.values(pickedColours).at(ranges.findIndex(([first, last]) => i >= first && i <= last));
    };
    model.setStyle({}, { cartoon: { colorfunc } });
    model.setStyle({ predicate: isLigand }, { stick: { colorscheme: "greenCarbon" }, sphere: { scale: 0.25, colorscheme: "greenCarbon" } });
    viewer.render();
  };
  model.setClickable({}, true, ({ residueIndex: i }) => {
    if (i === undefined) return;
    picked.textContent = `${nameOf(i)}: pLDDT ${residues[i].plddt}`;
    plot?.mark(i);
  });
  if (new Set(residues.map(({ chain }) => chain)).size > 1) {
    legend.append(checkbox(false, (isOn) => {
      byChain = isOn ? chainColours(atoms) : null;
      paint(null);
    }, "colour by chain instead"));
  }
  if (data.reference) {
    const draw = () => data.reference.forEach((points) =>
      viewer.addCurve({ points: points.map(([x, y, z]) => ({ x, y, z })), radius: 0.2, smooth: 2, color: referenceColour }));
    legend.append(checkbox(true, (isOn) => {
      isOn ? draw() : viewer.removeAllShapes();
      viewer.render();
    }, swatch(referenceColour), "reference"));
    draw();
  }
  viewer.zoomTo({ model });
  paint(null);
  place.model = model; // for the browser's console
});
