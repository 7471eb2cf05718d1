// Fixed markup only: whatever comes from the user goes in as text.
const CONTROLS = `
  <div class="controls">
    <span class="controls" style="margin: 0; gap: 10px" role="radiogroup" aria-label="Colour by">Colour by
      <label><input type="radio" name="colour" id="by-residue" checked>residue</label>
      <label><input type="radio" name="colour" id="by-confidence">confidence</label>
    </span>
    <label>Zoom <input type="range" id="zoom" min="1" max="20" value="12"></label>
    <label>Column <input type="number" id="column" min="1"></label>
    <label>Find a name <input type="search" id="find"></label>
  </div>
  <canvas id="overview" role="img" aria-label="The whole alignment. Click or drag to move the view."></canvas>
  <div id="scroller" tabindex="0" role="region" aria-label="The alignment. The arrow keys scroll it.">
    <div id="extent"><canvas id="cells"></canvas></div>
  </div>
  <p id="status" role="status"></p>
  <div class="legend" id="residue-legend"></div>
  <div class="legend" id="confidence-legend">Doubtful, 0 <span class="ramp"></span> 1, sure</div>`;

const byId = (id) => document.getElementById(id);
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

class Viewer {
  constructor(cells) {
    byId("viewer").innerHTML = CONTROLS;
    this.cells = cells;
    this.scroller = byId("scroller");
    this.row = this.column = null; // what was last jumped to
    const context = element("canvas").getContext("2d");
    context.font = LABEL_FONT;
    const longest = cells.names.reduce((a, b) => (b.length > a.length ? b : a));
    this.nameWidth = Math.min(Math.max(Math.ceil(context.measureText(longest).width) + 20, 96), 240);

    for (const { name, letters, colour } of cells.groups) {
      const swatch = element("b", { textContent: letters || name, style: `background: ${colour}` });
      byId("residue-legend").appendChild(element("span")).append(swatch, letters ? ` ${name}` : "");
    }
    this.recolour();
    this.zoom();
    this.listen();
    this.linkJumps();
  }

  get view() {
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.scroller;
    const { cellWidth, cellHeight, row, column } = this;
    const [left, top] = [scrollLeft, scrollTop].map((offset) => Math.max(Math.round(offset), 0));
    const margin = Math.min(this.nameWidth, Math.round(clientWidth / 3));
    return { left, top, width: clientWidth, height: clientHeight, margin, cellWidth, cellHeight, row, column };
  }

  listen() {
    const overview = byId("overview");
    const drag = (event) => {
      if (!overview.hasPointerCapture(event.pointerId)) return;
      const { width, height } = this.cells;
      this.centre((height * event.offsetY) / overview.clientHeight, (width * event.offsetX) / overview.clientWidth);
    };
    overview.onpointerdown = (event) => (overview.setPointerCapture(event.pointerId), drag(event));
    overview.onpointermove = drag;
    this.scroller.onscroll = () => this.draw();
    byId("cells").onpointermove = byId("cells").onpointerdown = (event) => this.describe(event);
    byId("by-residue").onchange = byId("by-confidence").onchange = () => this.recolour();
    byId("zoom").oninput = () => this.zoom();
    byId("column").max = this.cells.width;
    byId("column").oninput = ({ target }) =>
      this.jump(null, target.value && target.validity.valid ? target.value - 1 : null);
    byId("find").oninput = () => this.find(0);
    byId("find").onkeydown = ({ key }) => key === "Enter" && this.find((this.row ?? -1) + 1);
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.recolour();
    new ResizeObserver(() => requestAnimationFrame(() => this.zoom())).observe(byId("viewer"));
  }

  linkJumps() {
    for (const label of document.querySelectorAll("[data-row]")) {
      const row = this.cells.rows.indexOf(Number(label.dataset.row));
      const column = "column" in label.dataset ? Number(label.dataset.column) : null;
      if (row < 0 || column >= this.cells.width) continue;
      const onclick = () => {
        this.centre(row, null);
        this.jump(column === null ? row : null, column);
        byId("viewer").scrollIntoView();
      };
      label.replaceWith(element("button", { className: "jump", textContent: label.textContent, onclick }));
    }
  }

  recolour() {
    const byConfidence = byId("by-confidence").checked;
    this.painter = new Painter(this.cells, byConfidence);
    byId("residue-legend").style.display = byConfidence ? "none" : "";
    byId("confidence-legend").style.display = byConfidence ? "" : "none";
    this.draw();
  }

  /** The top left cell stays in its place. */
  zoom() {
    const before = this.view;
    this.cellWidth = byId("zoom").valueAsNumber;
    this.cellHeight = Math.round(this.cellWidth * 1.35);
    byId("extent").style.width = `${before.margin + this.cells.width * this.cellWidth}px`;
    byId("extent").style.height = `${HEAD + this.cells.height * this.cellHeight}px`;
    byId("cells").style.width = byId("cells").style.height = "0"; // or its old size would hold the scroller open
    this.scroller.scrollTo(
      (before.left / before.cellWidth) * this.cellWidth,
      (before.top / before.cellHeight) * this.cellHeight,
    );
    this.draw();
  }

  centre(row, column) {
    const { width, height, margin } = this.view;
    if (row !== null) this.scroller.scrollTop = row * this.cellHeight - (height - HEAD) / 2;
    if (column !== null) this.scroller.scrollLeft = column * this.cellWidth - (width - margin) / 2;
  }

  jump(row, column) {
    Object.assign(this, { row, column });
    this.centre(row, column);
    this.draw();
  }

  find(from) {
    const wanted = byId("find").value.toLowerCase();
    const hits = this.cells.names.flatMap((name, row) => (wanted && name.toLowerCase().includes(wanted) ? [row] : []));
    this.jump(hits.find((row) => row >= from) ?? hits[0] ?? null, null);
    const found = `Match ${hits.indexOf(this.row) + 1} of ${hits.length}: ${this.cells.names[this.row]}`;
    byId("status").textContent = hits.length ? found : wanted && "No name matches.";
  }

  describe({ offsetX, offsetY }) {
    const { names, letters, confidences, tracks, kept, width, height } = this.cells;
    const { left, top, margin } = this.view;
    const row = Math.floor((offsetY - HEAD + top) / this.cellHeight);
    const column = Math.floor((offsetX - margin + left) / this.cellWidth);
    const [onRow, onColumn] = [offsetY >= HEAD && row < height, offsetX >= margin && column < width];
    const [start, share] = [row * width, (percent) => (percent / 100).toFixed(2)];
    const parts = [];
    if (onColumn) {
      const values = Object.entries(tracks).map(([name, track]) => `${name.toLowerCase()} ${share(track[column])}`);
      parts.push(`Column ${column + 1}${kept[column] ? "" : " (dropped)"}: ${values.join(", ")}`);
    }
    if (onRow && onColumn && letters[start + column]) {
      const position = letters.subarray(start, start + column + 1).reduce((sum, letter) => sum + (letter > 0), 0);
      const letter = String.fromCharCode(letters[start + column]);
      parts.push(`Residue ${letter}${position}: confidence ${share(confidences[start + column])}`);
    }
    if (onRow) parts.push(names[row]);
    byId("status").textContent = parts.join(" \u00b7 ");
  }

  /** At most once a frame. */
  draw() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      const { view } = this;
      const { clientWidth, clientHeight } = byId("overview");
      if (!clientWidth) return; // in a frame that is hidden
      Object.assign(byId("cells").style, { width: `${view.width}px`, height: `${view.height}px` });
      this.painter.alignment(sized(byId("cells"), view.width, view.height), view);
      this.painter.overview(sized(byId("overview"), clientWidth, clientHeight), view, clientWidth, clientHeight);
      byId("viewer").dataset.drawn = "";
    });
  }
}

/** A context that counts in CSS pixels, and is sharp on any screen. */
function sized(canvas, width, height) {
  const [across, down] = [width, height].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  const context = canvas.getContext("2d", { alpha: false });
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  return context;
}

unpack(byId("script").dataset.cells).then((cells) => new Viewer(cells));
