// A click on a column's head sorts by it, and another reverses that. Empty cells go last.
for (const head of document.querySelectorAll("th")) {
  head.addEventListener("click", () => {
    const [, ...rows] = head.closest("table").rows;
    const sign = head.ariaSort === "descending" ? 1 : -1;
    for (const other of head.parentNode.cells) other.ariaSort = null;
    head.ariaSort = sign > 0 ? "ascending" : "descending";
    const text = (row) => row.cells[head.cellIndex].textContent;
    const compare = (a, b) => parseFloat(a) - parseFloat(b) || a.localeCompare(b, "en", { numeric: true });
    rows.sort((a, b) => !text(a) - !text(b) || sign * compare(text(a), text(b)));
    head.parentNode.after(...rows);
  });
}

// In the colours of AlphaFold DB.
for (const place of document.querySelectorAll(".structure")) {
  const text = place.firstChild.textContent;
  const colorfunc = ({ b }) => (b >= 90 ? "#0053d6" : b >= 70 ? "#65cbf3" : b >= 50 ? "#ffdb13" : "#ff7d45");
  try {
    const viewer = $3Dmol.createViewer(place);
    viewer.addModel(text, text.includes("_atom_site.") ? "cif" : "pdb");
    viewer.setStyle({}, { cartoon: { colorfunc } });
    viewer.zoomTo();
    viewer.render();
  } catch {
    place.replaceWith("This browser cannot show the model in 3D.");
  }
}
