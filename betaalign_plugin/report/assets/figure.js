const FIGURE = { cell: 12, row: 16, track: 24, ruler: 18, pad: 10, block: 100 };
const PNG_SIDE = 16_000; // pixels, which any browser's canvas holds
const PNG_AREA = 100e6;
const FIGURE_FONTS = { label: "Helvetica, Arial, sans-serif", letter: 'Menlo, Consolas, "DejaVu Sans Mono", monospace' };

/** A range of the alignment as boxes and texts, from which both SVG and PNG are drawn. A wide one is cut in blocks. */
class Figure {
  boxes = [];
  texts = [];

  constructor(cells, palette, rows, columns) {
    Object.assign(this, { cells, palette, rows });
    const { cell, row, track, ruler, pad, block } = FIGURE;
    const names = ["Pairs", ...rows.map((at) => cells.names[at])];
    // With room to spare, since another program may have a wider font.
    this.margin = Math.ceil(1.1 * textWidth(names, `12px ${FIGURE_FONTS.label}`)) + 2 * pad;
    this.width = this.margin + Math.max(Math.min(columns.length, block) * cell + 60, palette.byConfidence ? 230 : 0);
    this.height = pad;
    for (let at = 0; at < columns.length; at += block) {
      this.addBlock(columns.slice(at, at + block), this.height);
      this.height += track + ruler + rows.length * row + pad;
    }
    if (palette.byConfidence) this.addLegend();
  }

  addBlock(columns, top) {
    const { cell, row: height, track, ruler, pad } = FIGURE;
    const { cells, palette } = this;
    const x = (column) => this.margin + (column - columns[0]) * cell;
    const faded = (colour, column) => (cells.kept[column] ? colour : mix(colour, palette.paper, DROPPED_FADE));
    const body = top + track + ruler;
    this.addText("track", "Pairs", pad, top + track - 6, palette.accent);
    for (const column of columns) {
      const bar = (definedMean(cells.tracks.Pairs, column, column + 1) * track) / 100;
      if (bar) this.addBox(x(column), top + track - bar, cell - 1, bar, palette.accent);
      if (!cells.kept[column]) this.addBox(x(column), body - 3, cell, 3, palette.doubtful);
      if (column === columns[0] || ((column + 1) % 10 === 0 && column - columns[0] > 4)) {
        this.addBox(x(column + 0.5), body - ruler + 4, 1, ruler - 4, palette.faint);
        this.addText("number", String(column + 1), x(column + 0.5) + 3, body - 4, palette.faint);
      }
    }
    this.rows.forEach((row, place) => {
      const y = body + place * height;
      this.addText("name", cells.names[row], pad, y + 12, palette.ink);
      for (const column of columns) {
        const at = row * cells.width + column;
        const code = cells.letters[at];
        if (code) this.addBox(x(column), y, cell, height, faded(palette.fills[palette.values[at]], column));
        const colour = faded(code ? palette.letter : palette.faint, column);
        this.addText("letter", code ? String.fromCharCode(code) : "-", x(column + 0.5), y + 12, colour);
      }
      const last = columns.at(-1);
      this.addText("residue", String(cells.residuesThrough(row, last)), x(last + 1) + 6, y + 12, palette.faint);
    });
  }

  addLegend() {
    const { palette, height: top } = this;
    this.addText("legend", "Residue confidence: 0", FIGURE.pad, top + 12, palette.faint);
    palette.fills.forEach((colour, percent) => this.addBox(150 + percent, top + 2, 1, 12, colour));
    this.addText("legend", "1", 255, top + 12, palette.faint);
    this.height += FIGURE.row + FIGURE.pad;
  }

  addBox(x, y, width, height, fill) {
    this.boxes.push({ x, y, width, height, fill });
  }

  addText(kind, text, x, y, fill) {
    this.texts.push({ kind, text, x, y, fill });
  }

  /** Built as a document, so that the browser escapes the names. */
  svg() {
    const add = (parent, tag, attributes) => {
      const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
      for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
      return parent.appendChild(node);
    };
    const { width, height } = this;
    const root = add(new DocumentFragment(), "svg", { width, height, viewBox: `0 0 ${width} ${height}`, "font-size": 12 });
    root.setAttributeNS("http://www.w3.org/XML/1998/namespace", "xml:space", "preserve");
    add(root, "rect", { width, height, fill: this.palette.paper });
    const boxes = add(root, "g", { "shape-rendering": "crispEdges" });
    for (const box of this.boxes) add(boxes, "rect", box);
    const groups = {};
    for (const { kind, text, ...place } of this.texts) {
      const [family, anchor] = kind === "letter" ? [FIGURE_FONTS.letter, "middle"] : [FIGURE_FONTS.label, "start"];
      groups[kind] ??= add(root, "g", { id: `${kind}s`, "font-family": family, "text-anchor": anchor });
      add(groups[kind], "text", place).textContent = text;
    }
    return new Blob([new XMLSerializer().serializeToString(root)], { type: "image/svg+xml" });
  }

  /** At up to three pixels a point. Null if it is too large even at one. */
  png() {
    const { width, height } = this;
    const scale = [3, 2, 1].find((k) => k * Math.max(width, height) <= PNG_SIDE && k * k * width * height <= PNG_AREA);
    if (!scale) return null;
    const canvas = new OffscreenCanvas(scale * width, scale * height);
    const context = canvas.getContext("2d");
    context.scale(scale, scale);
    for (const box of [{ x: 0, y: 0, width, height, fill: this.palette.paper }, ...this.boxes]) {
      context.fillStyle = box.fill;
      context.fillRect(box.x, box.y, box.width, box.height);
    }
    for (const { kind, text, x, y, fill } of this.texts) {
      const [family, textAlign] = kind === "letter" ? [FIGURE_FONTS.letter, "center"] : [FIGURE_FONTS.label, "left"];
      Object.assign(context, { font: `12px ${family}`, textAlign, fillStyle: fill });
      context.fillText(text, x, y);
    }
    return canvas.convertToBlob();
  }
}

