/** The ways to go to a name, a residue, a column, a region or a suspect sequence. */
class Jumps {
  constructor(viewer) {
    const { rows, columns } = viewer.viewport;
    Object.assign(this, { viewer, cells: viewer.cells, rows, columns });
    this.regions = [...document.querySelectorAll(".region")].filter(({ dataset }) => dataset.last < columns.count);

    byId("find").addEventListener("input", () => this.find(0));
    byId("find").addEventListener("keydown", ({ key, shiftKey }) => key === "Enter" && this.find(shiftKey ? -1 : 1));
    for (const [id, go] of Object.entries({ residue: this.toResidue, column: this.toColumn })) {
      const field = byId(id);
      field.addEventListener("input", () => field.value && go.call(this, field.valueAsNumber));
      field.addEventListener("keydown", ({ key }) => key === "Enter" && field.value && go.call(this, field.valueAsNumber));
    }
    byId("region").addEventListener("change", () => this.showRegion("nearest"));
    byId("region").parentNode.hidden = !this.regions.length;
    this.regions.forEach((region, place) => {
      const label = region.querySelector("h3 span");
      byId("region").add(new Option(label.textContent, place));
      linkify(label, () => {
        byId("region").value = place;
        this.showRegion("start");
        viewer.focus();
      });
    });
    for (const label of document.querySelectorAll("[data-row]")) {
      const row = this.cells.rows.indexOf(Number(label.dataset.row));
      if (row >= 0) linkify(label, () => this.toSuspect(row));
    }
  }

  /** The fields follow the cursor, but for the one that is being typed in. */
  refresh() {
    const [row, column] = [this.rows.cursor, this.columns.cursor];
    const isResidue = row !== null && column !== null && this.cells.lettersOf(row)[column];
    showIn("column", column === null ? "" : column + 1);
    showIn("residue", isResidue ? this.cells.residuesThrough(row, column) : "");
  }

  /** The first match, or for a `step` of 1 or -1 the next one in that direction. */
  find(step) {
    const wanted = byId("find").value.trim().toLowerCase();
    const hits = this.cells.names.flatMap((name, row) => (wanted && name.toLowerCase().includes(wanted) ? [row] : []));
    const ordered = step < 0 ? hits.toReversed() : hits;
    const row = ordered.find((row) => (row - (this.rows.cursor ?? -1)) * step > 0) ?? ordered[0] ?? null;
    this.rows.jumpTo(row);
    this.viewer.moved();
    byId("matches").value = hits.length ? `${hits.indexOf(row) + 1} of ${hits.length}` : wanted && "No match";
  }

  toColumn(number) {
    const { count } = this.columns;
    if (!Number.isInteger(number) || number < 1 || number > count) {
      return this.viewer.say(`There is no column ${number}. They go from 1 to ${withCommas(count)}.`);
    }
    this.columns.jumpTo(number - 1);
    this.viewer.moved();
  }

  /** Of the marked row, or else of the first in view. */
  toResidue(number) {
    const row = this.rows.cursor ?? this.rows.first;
    const column = this.cells.columnOf(row, number);
    if (column < 0) {
      const count = withCommas(this.cells.residuesThrough(row, this.cells.width));
      return this.viewer.say(`There is no residue ${number} among the ${count} of ${this.cells.names[row]}`);
    }
    this.rows.moveTo(row);
    this.columns.jumpTo(column);
    this.viewer.moved();
  }

  toSuspect(row) {
    this.rows.jumpTo(row);
    const { first, last } = this.columns;
    const start = this.cells.columnOf(row, 1);
    if (start >= 0 && !this.cells.lettersOf(row).subarray(first, last + 1).some(Boolean)) this.columns.jumpTo(start);
    this.viewer.moved();
    byId("stage").scrollIntoView();
    this.viewer.focus();
  }

  /** Marks its columns, and sets a copy of its alternatives under them. */
  showRegion(block) {
    const region = this.regions[byId("region").value];
    if (!region) return this.viewer.clear();
    const copy = region.cloneNode(true);
    copy.querySelector(".jump").replaceWith(copy.querySelector(".jump").textContent);
    byId("shown-region").replaceChildren(copy);
    const [first, last] = [Number(region.dataset.first), Number(region.dataset.last)];
    this.viewer.makeRoomFor(last + 1 - first);
    const shown = region.dataset.rows.split(" ").map((row) => this.cells.rows.indexOf(Number(row)));
    for (const axis of [this.rows, this.columns]) axis.clear();
    this.columns.choose(first, last);
    this.columns.centre((first + last + 1) / 2);
    this.rows.centre(this.leastSure(shown.filter((row) => row >= 0), first, last) + 0.5);
    this.viewer.moved();
    byId("stage").scrollIntoView({ block });
  }

  leastSure(rows, first, last) {
    const { letters, confidences, width } = this.cells;
    const doubt = (row) =>
      range(row * width + first, row * width + last + 1).reduce((sum, at) => sum + (letters[at] && 100 - confidences[at]), 0);
    return rows.reduce((worst, row) => (doubt(row) > doubt(worst) ? row : worst), rows[0] ?? 0);
  }
}

function linkify(label, onclick) {
  label.replaceWith(element("button", { className: "jump", textContent: label.textContent, onclick }));
}

