const RULER = 18;
const TRACK_FEET = [30, 46, 62, 78]; // the first track is the tallest
const SMALLEST_LETTER = 8;
const SMALLEST_ROW = 10; // that has room for text

const pixel = (colour) => new Uint32Array(Uint8Array.of(...channels(colour), 255).buffer)[0];

/** Draws only what is in view, so a frame costs the same however large the alignment is. */
class Painter {
  constructor(cells, viewport, palette) {
    Object.assign(this, { cells, viewport, palette, rows: viewport.rows, columns: viewport.columns });
    [this.part, this.whole] = [new OffscreenCanvas(1, 1), new OffscreenCanvas(1, 1)];
    this.fills = Uint32Array.from(palette.fills, pixel);
    this.paper = pixel(palette.paper);
  }

  /** Gives a canvas one pixel for each of the given rows and columns. */
  fill(canvas, rows, columns) {
    if (canvas.width !== columns.length || canvas.height !== rows.length || !canvas.image) {
      const image = new ImageData(columns.length, rows.length);
      Object.assign(canvas, { width: image.width, height: image.height, image });
    }
    const { fills, paper } = this;
    const { values } = this.palette;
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

  overview(context, width, height) {
    if (this.wholeWidth !== width) {
      const sample = (count, pixels) => spread(0, count, Math.round(pixels * devicePixelRatio));
      this.fill(this.whole, sample(this.cells.height, height), sample(this.cells.width, width));
      this.wholeWidth = width;
    }
    context.drawImage(this.whole, 0, 0, width, height);
    const inView = ({ offset, length, size, count }, pixels) => {
      const scale = pixels / (count * size);
      return [offset * scale + 1, Math.max(Math.min(length * scale, pixels) - 2, 2)];
    };
    this.outline(context, "ink", 2, inView(this.columns, width), inView(this.rows, height));
  }

  alignment(context) {
    const [rows, columns] = [this.rows.visible, this.columns.visible];
    context.textBaseline = "middle";
    this.box(context, "paper", 0, 0, this.viewport.width, this.viewport.height);
    if (!rows.length || !columns.length) return;
    this.body(context, rows, columns);
    this.box(context, "panel", 0, 0, this.viewport.width, HEAD);
    this.tracks(context, columns);
    this.marks(context);
    this.ruler(context, columns);
    this.names(context, rows);
  }

  body(context, rows, columns) {
    const [[x, width], [y, height]] = [this.columns, this.rows].map((axis) => span(axis, axis.first, axis.last));
    context.imageSmoothingEnabled = false;
    context.drawImage(this.fill(this.part, rows, columns), x, y, width, height);
    if (this.columns.size >= SMALLEST_LETTER && this.rows.size >= SMALLEST_ROW) this.letters(context, rows, columns);
    context.globalAlpha = DROPPED_FADE;
    this.dropped(context, columns, "paper", HEAD, this.rows.length);
    context.globalAlpha = 1;
  }

  letters(context, rows, columns) {
    const { letters, width } = this.cells;
    const { size } = this.columns;
    context.font = `${Math.min(size, this.rows.size)}px ${LETTER_FAMILY}`;
    const inset = (size - context.measureText("M").width) / 2;
    const text = (row, column) => String.fromCharCode(letters[row * width + column] || 32);
    // One call a row is many times faster than one a letter, but older browsers cannot space letters.
    const run = "letterSpacing" in context ? columns.length : 1;
    if (run > 1) context.letterSpacing = `${2 * inset}px`;
    context.fillStyle = this.palette.letter;
    for (const row of rows) {
      for (let at = 0; at < columns.length; at += run) {
        const line = columns.slice(at, at + run).map((column) => text(row, column));
        context.fillText(line.join(""), this.columns.pixel(columns[at]) + inset, this.rows.pixel(row + 0.55));
      }
    }
    if (run > 1) context.letterSpacing = "0px";
  }

  dropped(context, columns, colour, y, height) {
    const width = Math.max(this.columns.size, 1);
    for (const column of columns) {
      if (!this.cells.kept[column]) this.box(context, colour, this.columns.pixel(column), y, width, height);
    }
  }

  /** A bar that stands for several columns has their mean. Bars that touch and are of one height are drawn as one. */
  tracks(context, columns) {
    const bounds = [...columns, this.columns.last + 1];
    const edges = bounds.map((column) => Math.round(this.columns.pixel(column)));
    const gap = this.columns.size > 5 ? 1 : 0;
    Object.values(this.cells.tracks).forEach((values, track) => {
      const foot = TRACK_FEET[track];
      const room = foot - (TRACK_FEET[track - 1] ?? 0) - 3;
      const heights = columns.map((column, at) => Math.round((definedMean(values, column, bounds[at + 1]) * room) / 100));
      context.fillStyle = this.palette[track ? "faint" : "accent"];
      for (let from = 0, to = 1; to <= heights.length; to++) {
        if (!gap && heights[to] === heights[from]) continue;
        context.fillRect(edges[from], foot - heights[from], edges[to] - edges[from] - gap, heights[from]);
        from = to;
      }
    });
  }

  ruler(context, columns) {
    const { size, first, last } = this.columns;
    const power = 10 ** Math.max(Math.floor(Math.log10(70 / size)), 1);
    const step = [1, 2, 5, 10].map((times) => times * power).find((step) => step * size >= 70);
    this.box(context, "panel", 0, HEAD - RULER, this.viewport.width, RULER - 1); // no mark may cross a number
    this.dropped(context, columns, "doubtful", HEAD - 4, 4);
    Object.assign(context, { font: `12px ${LABEL_FAMILY}`, textAlign: "right" });
    for (let number = Math.ceil((first + 1) / step) * step; number <= last + 1; number += step) {
      const x = Math.floor(this.columns.pixel(number - 0.5));
      this.box(context, "faint", x, HEAD - RULER + 2, 1, RULER - 2);
      context.fillText(withCommas(number), x - 3, HEAD - RULER / 2 - 1);
    }
    context.textAlign = "left";
  }

  /** Those of columns reach up through the tracks, and those of rows stay under them. */
  marks(context) {
    const { rows, columns, viewport } = this;
    const [across, down] = [[-4, viewport.width + 8], [-4, viewport.height + 8]];
    const cursor = (axis) => span(axis, axis.cursor, axis.cursor);
    if (columns.chosen && !rows.chosen) this.outline(context, "accent", 3, span(columns, ...columns.chosen), down);
    if (columns.cursor !== null) this.outline(context, "ink", 1, cursor(columns), down);
    context.save();
    context.beginPath();
    context.rect(0, HEAD - 1, viewport.width, viewport.height);
    context.clip();
    if (rows.cursor !== null) this.outline(context, "ink", 1, across, cursor(rows));
    if (rows.chosen) this.outline(context, "accent", 3, span(columns, ...columns.chosenOrAll), span(rows, ...rows.chosen));
    if (rows.cursor !== null && columns.cursor !== null) this.outline(context, "ink", 2, cursor(columns), cursor(rows));
    context.restore();
  }

  names(context, rows) {
    const { size, cursor } = this.rows;
    const margin = this.columns.start;
    const write = (named, colour, fontSize) => {
      Object.assign(context, { font: `${fontSize}px ${LABEL_FAMILY}`, fillStyle: this.palette[colour] });
      for (const row of named) context.fillText(this.viewport.labels[row], 6, this.rows.pixel(row + 0.55), margin - 12);
    };
    this.box(context, "panel", 0, 0, margin, this.viewport.height);
    if (size >= SMALLEST_ROW) write(rows, "ink", Math.min(size - 2, 12));
    if (cursor !== null) {
      const height = Math.max(size, 14);
      this.box(context, "ink", 0, this.rows.pixel(cursor + 0.5) - height / 2, margin, height);
      write([cursor], "paper", 12);
    }
    this.box(context, "panel", 0, 0, margin, HEAD);
    Object.keys(this.cells.tracks).forEach((name, track) => {
      context.font = `${track ? "11px" : "bold 12px"} ${LABEL_FAMILY}`;
      context.fillStyle = this.palette[track ? "faint" : "accent"];
      context.fillText(name, 6, TRACK_FEET[track] - (track ? 6 : 12));
    });
  }

  box(context, colour, ...rectangle) {
    context.fillStyle = this.palette[colour];
    context.fillRect(...rectangle);
  }

  /** On a rim of paper, to show against any colour. */
  outline(context, colour, thickness, [x, width], [y, height]) {
    for (const [name, lineWidth] of [["paper", thickness + 2], [colour, thickness]]) {
      Object.assign(context, { strokeStyle: this.palette[name], lineWidth });
      context.strokeRect(x, y, width, height);
    }
  }
}

/** The start and the length, in pixels. */
function span(axis, first, last) {
  return [axis.pixel(first), (last + 1 - first) * axis.size];
}

function definedMean(values, start, stop) {
  let sum = 0;
  let count = 0;
  for (let at = start; at < stop; at++) {
    if (values[at] === UNDEFINED) continue;
    sum += values[at];
    count++;
  }
  return count && sum / count;
}

