const FIGURE_CELLS = 100_000;
const DASH = "-".charCodeAt(0);

/** The fields of the chosen range, and all that can be taken out of the page. */
class Saving {
  constructor(viewer) {
    const { cells, viewport } = viewer;
    Object.assign(this, { viewer, cells, axes: { rows: viewport.rows, columns: viewport.columns } });
    for (const [name, axis] of Object.entries(this.axes)) {
      const [from, to] = [byId(`${name}-from`), byId(`${name}-to`)];
      [from.placeholder, to.placeholder, from.max, to.max] = [1, axis.count, axis.count, axis.count];
      const choose = ({ target }) => {
        if (!from.validity.valid || !to.validity.valid) return;
        if (from.value || to.value) axis.choose((from.valueAsNumber || 1) - 1, (to.valueAsNumber || axis.count) - 1);
        else axis.chosen = null;
        if (target.value) axis.centre(target.valueAsNumber - 0.5);
        viewer.moved();
      };
      for (const field of [from, to]) field.addEventListener("input", choose);
    }

    const [rows, columns] = [range(0, cells.height), range(0, cells.width)];
    const kept = columns.filter((column) => cells.kept[column]);
    const onClick = (id, act) => byId(id).addEventListener("click", act);
    for (const format of ["svg", "png", "fasta"]) onClick(`save-${format}`, () => this.saveRange(format));
    onClick("download", () => this.download(".fasta", this.fasta(rows, columns)));
    onClick("download-kept", () => this.download(".kept.fasta", this.fasta(rows, kept)));
    byId("download-kept").hidden = !kept.length || kept.length === columns.length;
    if (!cells.isWhole) byId("download").textContent = "Download the viewer's part";
  }

  /** Not while the user types there, since a range that is half typed may be the wrong way round. */
  refresh() {
    if (document.activeElement.matches("#range input")) return;
    for (const [name, { chosen }] of Object.entries(this.axes)) {
      ["from", "to"].forEach((end, at) => showIn(`${name}-${end}`, chosen ? chosen[at] + 1 : ""));
    }
  }

  async saveRange(format) {
    if (![...byId("range").querySelectorAll("input")].every((field) => field.reportValidity())) return;
    const axes = Object.entries(this.axes);
    const [rows, columns] = axes.map(([, { chosenOrAll }]) => range(chosenOrAll[0], chosenOrAll[1] + 1));
    const parts = axes.map(([name, { chosen }]) => (chosen ? `.${name}-${chosen[0] + 1}-${chosen[1] + 1}` : ""));
    const ending = `${parts.join("")}.${format}`;
    if (format === "fasta") return this.download(ending, this.fasta(rows, columns));
    const count = rows.length * columns.length;
    if (count > FIGURE_CELLS) {
      return this.viewer.say(`A figure holds ${withCommas(FIGURE_CELLS)} cells, and this range has ${withCommas(count)}.`);
    }
    const palette = new Palette(this.cells, byId("by-confidence").checked, byId("light"));
    const file = await new Figure(this.cells, palette, rows, columns)[format]();
    if (file) this.download(ending, file);
    else this.viewer.say("This range is too large for a PNG. Choose a smaller one, or SVG.");
  }

  fasta(rows, columns) {
    const { names, headerBytes } = this.cells;
    const record = (row) => {
      const letters = this.cells.lettersOf(row);
      const line = new Uint8Array(columns.length).map((_, at) => letters[columns[at]] || DASH);
      return [">", row in headerBytes ? Uint8Array.from(headerBytes[row]) : names[row], "\n", line, "\n"];
    };
    return new Blob(rows.flatMap(record));
  }

  download(ending, file) {
    const safe = this.cells.family.replace(/[^\p{L}\p{N}_.-]+/gu, "_").replace(/^[._-]+/, "");
    const stem = [...safe].slice(0, 60).join("") || "alignment";
    const link = element("a", { href: URL.createObjectURL(file) });
    link.download = `${stem}${this.cells.isWhole ? "" : ".part"}${ending}`;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    this.viewer.moved();
  }
}

