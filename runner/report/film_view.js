// A short film of a trajectory: the polymers as a cartoon, and the ligands and the residues around them as sticks.
views.set("film", (place, { structure, ligand_atoms: ligandAtoms, times, unit, positions }) => {
  const stage = element("div", { className: "structure" });
  const button = element("button", {}, "Play");
  const slider = element("input", { type: "range", min: 0, max: times.length - 1, value: 0, ariaLabel: "Frame" });
  const clock = element("span", { className: "value" });
  place.append(stage, element("div", { className: "controls" }, button, slider, clock));
  const viewer = makeViewer(stage);
  if (!viewer) return;

  const model = viewer.addModel(structure, "pdb");
  const atoms = model.selectedAtoms({});
  const ligand = new Set(ligandAtoms.map((i) => atoms[i]));
  const pocket = new Set(model.selectedAtoms({ byres: true, within: { distance: 4, sel: { predicate: (atom) => ligand.has(atom) } } }));
  const colourOf = chainColours(atoms);
  const numbers = new DataView(bytesOf(positions).buffer);

  function show(frame) {
    atoms.forEach((atom, i) => {
      [atom.x, atom.y, atom.z] = [0, 2, 4].map((offset) => unit * numbers.getInt16(6 * (frame * atoms.length + i) + offset, true));
    });
    model.setStyle({}, { cartoon: { colorfunc: colourOf } });
    model.setStyle({ predicate: (atom) => pocket.has(atom) }, { stick: { radius: 0.12 } }, true);
    model.setStyle({ predicate: (atom) => ligand.has(atom) }, { stick: { colorscheme: "magentaCarbon" }, sphere: { scale: 0.3, colorscheme: "magentaCarbon" } });
    viewer.render();
    slider.value = frame;
    clock.textContent = `${times[frame]} ps`;
  }

  let timer = null;
  function play(isOn) {
    clearInterval(timer);
    timer = isOn ? setInterval(() => show((Number(slider.value) + 1) % times.length), 120) : null;
    button.textContent = isOn ? "Pause" : "Play";
  }
  button.onclick = () => play(!timer);
  slider.oninput = () => {
    play(false);
    show(Number(slider.value));
  };
  const zoom = (isOnLigand) => {
    viewer.zoomTo(isOnLigand ? { predicate: (atom) => pocket.has(atom) } : {});
    viewer.render();
  };
  if (ligand.size > 0) clock.after(checkbox(false, zoom, swatch("magenta"), "close in on the ligands"));
  show(0);
  zoom(false);
  place.model = model; // for the browser's console
});
