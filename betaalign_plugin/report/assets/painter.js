const RULER = 18;
const TRACK = 26;
const HEAD = RULER + 3 * TRACK + 4;
const LABEL_FONT = "12px system-ui, sans-serif";
const SMALLEST_LETTER = 8;
const MIDDLING = 70; // percent, as in the legend's ramp

const channels = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
const mix = (from, to, share) => from.map((value, i) => Math.round(value + (to[i] - value) * share));
const pixel = ([red, green, blue]) => new Uint32Array(Uint8Array.of(red, green, blue, 255).buffer)[0];

/** Draws only what is in view, so a frame costs the same however large the alignment is. */
class Painter {
  constructor(cells, byConfidence) {
    const style = getComputedStyle(document.documentElement);
    this.theme = (name) => style.getPropertyValue(`--${name}`).trim();
    this.cells = cells;
    [this.part, this.whole] = [new OffscreenCanvas(1, 1), new OffscreenCanvas(1, 1)];
    this.byConfidence = byConfidence;
    this.paper = pixel(channels(this.theme("paper")));

    const [doubtful, middling, sure] = ["doubtful", "middling", "sure"].map((name) => channels(this.theme(name)));
    const shade = (percent) =>
      percent < MIDDLING
        ? mix(doubtful, middling, percent / MIDDLING)
        : mix(middling, sure, (percent - MIDDLING) / (100 - MIDDLING));
    const colour = (code) => {
      const letter = String.fromCharCode(code).toUpperCase();
      return channels((cells.groups.find((group) => group.letters.includes(letter)) ?? cells.groups.at(-1)).colour);
    };
    this.fills = Uint32Array.from({ length: 128 }, (_, value) => pixel((byConfidence ? shade : colour)(value)));
    this.values = byConfidence ? cells.confidences : cells.letters;
  }

  /** Gives a canvas one pixel for each of the given rows and columns. */
  fill(canvas, rows, columns) {
    if (canvas.width !== columns.length || canvas.height !== rows.length || !canvas.image) {
      const image = new ImageData(columns.length, rows.length);
      Object.assign(canvas, { width: image.width, height: image.height, image });
    }
    const { fills, values, paper } = this;
    const { letters, width } = this.cells;
    const pixels = new Uint32Array(canvas.image.data.buffer);
    for (let down = 0, next = 0; down < rows.length; down++) {
      for (let across = 0, start = rows[down] * width; across < columns.length; across++) {
        const cell = start + columns[across];
        pixels[next++] = letters[cell] ? fills[values[cell]] : paper;
      }
    }
    canvas.getContext("2d").putImageData(canvas.image, 0, 0);
    return canvas;
  }

  overview(context, view, width, height) {
    const spread = (count, pixels) =>
      range(0, Math.round(pixels * devicePixelRatio)).map((at, _, all) => Math.floor(((at + 0.5) * count) / all.length));
    if (this.wholeWidth !== width) {
      this.fill(this.whole, spread(this.cells.height, height), spread(this.cells.width, width));
      this.wholeWidth = width;
    }
    context.drawImage(this.whole, 0, 0, width, height);

    const across = width / (this.cells.width * view.cellWidth);
    const down = height / (this.cells.height * view.cellHeight);
    const frame = [
      view.left * across + 1,
      view.top * down + 1,
      Math.max(Math.min((view.width - view.margin) * across, width) - 2, 2),
      Math.max(Math.min((view.height - HEAD) * down, height) - 2, 2),
    ];
    for (const [colour, lineWidth] of [["paper", 5], ["ink", 2]]) {
      Object.assign(context, { strokeStyle: this.theme(colour), lineWidth });
      context.strokeRect(...frame);
    }
  }

  alignment(context, view) {
    const within = (offset, length, size, count) =>
      range(Math.floor(offset / size), Math.min(Math.ceil((offset + length) / size), count));
    const rows = within(view.top, view.height - HEAD, view.cellHeight, this.cells.height);
    const columns = within(view.left, view.width - view.margin, view.cellWidth, this.cells.width);
    const place = {
      x: (column) => view.margin + column * view.cellWidth - view.left,
      y: (row) => HEAD + row * view.cellHeight - view.top,
    };
    context.textBaseline = "middle";
    this.box(context, "paper", 0, 0, view.width, view.height);
    if (!rows.length || !columns.length) return;
    this.body(context, view, rows, columns, place);
    this.names(context, view, rows, place);
    this.head(context, view, columns, place);
  }

  body(context, view, rows, columns, { x, y }) {
    const { letters, width, kept } = this.cells;
    const { cellWidth, cellHeight } = view;
    context.imageSmoothingEnabled = false;
    const image = this.fill(this.part, rows, columns);
    context.drawImage(image, x(columns[0]), y(rows[0]), columns.length * cellWidth, rows.length * cellHeight);

    if (cellWidth >= SMALLEST_LETTER) {
      context.font = `${cellWidth}px ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace`;
      const inset = (cellWidth - context.measureText("M").width) / 2;
      const text = (row, column) => String.fromCharCode(letters[row * width + column] || 32);
      // One call a row is many times faster than one a letter, but older browsers cannot space letters.
      const run = "letterSpacing" in context ? columns.length : 1;
      if (run > 1) context.letterSpacing = `${2 * inset}px`;
      context.fillStyle = this.byConfidence ? this.theme("ink") : "#000";
      for (const row of rows) {
        for (let at = 0; at < columns.length; at += run) {
          const line = columns.slice(at, at + run).map((column) => text(row, column));
          context.fillText(line.join(""), x(columns[at]) + inset, y(row + 0.55));
        }
      }
      if (run > 1) context.letterSpacing = "0px";
    }
    context.globalAlpha = 0.65;
    for (const column of columns) if (!kept[column]) this.box(context, "paper", x(column), HEAD, cellWidth, view.height);
    context.globalAlpha = 1;

    Object.assign(context, { strokeStyle: this.theme("ink"), lineWidth: 2 });
    if (view.row !== null) context.strokeRect(-2, y(view.row), view.width + 4, cellHeight);
    if (view.column !== null) context.strokeRect(x(view.column), 0, cellWidth, view.height + 2);
  }

  names(context, view, rows, { y }) {
    this.box(context, "panel", 0, 0, view.margin, view.height);
    if (view.cellWidth < SMALLEST_LETTER) return;
    context.save();
    context.beginPath();
    context.rect(0, 0, view.margin - 6, view.height);
    context.clip();
    for (const row of rows) {
      context.font = `${row === view.row ? "bold" : ""} ${Math.min(view.cellWidth, 12)}px system-ui, sans-serif`;
      context.fillStyle = this.theme("ink");
      context.fillText(this.cells.names[row].slice(0, 60), 6, y(row + 0.55));
    }
    context.restore();
  }

  head(context, view, columns, { x }) {
    const tracks = Object.entries(this.cells.tracks);
    this.box(context, "panel", 0, 0, view.width, HEAD);
    context.font = LABEL_FONT;
    tracks.forEach(([name, values], track) => {
      context.fillStyle = this.theme(name === "Confidence" ? "accent" : "faint");
      for (const column of columns) {
        const height = (values[column] * (TRACK - 4)) / 100;
        context.fillRect(x(column), (track + 1) * TRACK - height, view.cellWidth - (view.cellWidth > 5), height);
      }
    });

    const step = [10, 20, 50, 100].find((step) => step * view.cellWidth >= 70);
    context.textAlign = "right";
    for (const column of columns) {
      if (!this.cells.kept[column]) this.box(context, "doubtful", x(column), HEAD - 4, view.cellWidth, 4);
      if ((column + 1) % step) continue;
      this.box(context, "faint", x(column + 0.5), HEAD - RULER + 2, 1, RULER - 2);
      context.fillText((column + 1).toLocaleString("en"), x(column + 0.5) - 3, HEAD - RULER / 2 - 1);
    }
    context.textAlign = "left";

    this.box(context, "panel", 0, 0, view.margin, HEAD);
    context.fillStyle = this.theme("faint");
    tracks.forEach(([name], track) => context.fillText(name, 6, (track + 0.6) * TRACK));
  }

  box(context, colour, ...rectangle) {
    context.fillStyle = this.theme(colour);
    context.fillRect(...rectangle);
  }
}

function range(start, stop) {
  return Array.from({ length: Math.max(stop - start, 0) }, (_, at) => start + at);
}

