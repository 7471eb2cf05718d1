const HEAD = 100; // the tracks and the ruler
const USUAL_ZOOM = 12;
const ASPECT = 1.35;
const NARROW = 620;

/** The sizes of the names, the cells and the scroller, for a zoom and a window. */
class Viewport {
  constructor(cells) {
    this.cells = cells;
    this.scroller = byId("scroller");
    this.rows = new Axis(this.scroller, "scrollTop", cells.height);
    this.columns = new Axis(this.scroller, "scrollLeft", cells.width);
    this.axes = [this.rows, this.columns];
    this.margins = new Map([cells.wideLabels, cells.narrowLabels].map((labels) => [labels, marginFor(labels)]));
  }

  noticeScroll() {
    return this.axes.map((axis) => axis.noticeScroll()).includes(true);
  }

  lay(zoom, fitAll) {
    const { scroller, cells } = this;
    const resize = (id, width, height) => Object.assign(byId(id).style, { width: `${width}px`, height: `${height}px` });
    resize("cells", 0, 0); // or its old size would hold the scroller open
    resize("extent", 1e5, 1e5); // to see how much room there is
    const isNarrow = scroller.clientWidth < NARROW;
    this.labels = isNarrow ? cells.narrowLabels : cells.wideLabels;
    const margin = Math.min(this.margins.get(this.labels), Math.round(scroller.clientWidth / 3));
    const widest = (scroller.clientWidth - margin) / cells.width;
    const tallest = (scroller.clientHeight - HEAD) / cells.height;

    const whole = (size) => (size > 4 ? Math.floor(size) : size);
    const cellWidth = fitAll ? whole(Math.min(widest, USUAL_ZOOM)) : zoom;
    // Rows shrink only as far as they must, so that a small family keeps its names.
    const fitting = Math.min(tallest, Math.round(USUAL_ZOOM * ASPECT));
    const cellHeight = fitAll ? whole(fitting) : Math.max(Math.round(zoom * ASPECT), Math.floor(fitting));
    resize("extent", margin + cells.width * cellWidth, HEAD + Math.round(cells.height * cellHeight));

    [this.width, this.height] = [scroller.clientWidth, scroller.clientHeight];
    resize("cells", this.width, this.height);
    this.columns.lay(margin, this.width - margin, cellWidth);
    this.rows.lay(HEAD, this.height - HEAD, cellHeight);
  }
}

function marginFor(labels) {
  const longest = labels.toSorted((a, b) => b.length - a.length).slice(0, 100);
  return clamp(Math.ceil(textWidth(longest, `12px ${LABEL_FAMILY}`)) + 20, 96, 260);
}

function textWidth(texts, font) {
  const context = new OffscreenCanvas(1, 1).getContext("2d");
  context.font = font;
  return texts.reduce((widest, text) => Math.max(widest, context.measureText(text).width), 0);
}

