const STATUS_DELAY = 150; // milliseconds: new text in every frame would slow scrolling

/** Ties the controls to what is drawn. */
class Viewer {
  pointer = null;
  notice = ""; // takes the status line until the next move

  constructor(cells) {
    byId("viewer").innerHTML = CONTROLS;
    this.cells = cells;
    this.viewport = new Viewport(cells);
    this.panels = [new Jumps(this), new Saving(this)];
    for (const { name, letters, colour } of cells.groups) {
      const swatch = element("b", { textContent: letters || name, style: `background: ${colour}` });
      byId("residue-legend").appendChild(element("span")).append(swatch, letters ? ` ${name}` : "");
    }
    this.recolour();
    this.lay(false);
    this.listen();
    listenToGestures(this);
  }

  listen() {
    this.viewport.scroller.addEventListener("scroll", () => this.viewport.noticeScroll() && this.scrolled());
    for (const id of ["by-residue", "by-confidence"]) byId(id).addEventListener("change", () => this.recolour());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.recolour());
    byId("zoom").addEventListener("input", () => this.lay(false));
    byId("fit").addEventListener("click", () => this.lay(!this.fitsAll));
    byId("clear").addEventListener("click", () => this.clear());
    addEventListener("resize", () => this.lay());
    new ResizeObserver(() => requestAnimationFrame(() => this.lay())).observe(byId("overview"));
  }

  recolour() {
    const byConfidence = byId("by-confidence").checked;
    this.painter = new Painter(this.cells, this.viewport, new Palette(this.cells, byConfidence, document.body));
    byId("residue-legend").hidden = byConfidence;
    byId("confidence-legend").hidden = !byConfidence;
    this.draw();
  }

  lay(fitsAll = this.fitsAll) {
    this.fitsAll = fitsAll;
    byId("fit").setAttribute("aria-pressed", fitsAll);
    if (!byId("overview").clientWidth) return; // in a frame that is hidden
    this.viewport.lay(byId("zoom").valueAsNumber, fitsAll);
    this.describe();
    this.draw();
  }

  /** Zooms so that so many columns are in view, if their letters can then be read. */
  makeRoomFor(count) {
    const zoom = byId("zoom").valueAsNumber;
    const fitting = Math.floor(this.viewport.columns.length / (count + 1));
    byId("zoom").value = clamp(fitting, SMALLEST_LETTER, zoom < SMALLEST_LETTER ? USUAL_ZOOM : zoom);
    this.lay(false);
  }

  clear() {
    for (const axis of this.viewport.axes) axis.clear();
    byId("region").value = "";
    byId("shown-region").replaceChildren();
    this.lay();
    this.moved();
  }

  focus() {
    this.viewport.scroller.focus({ preventScroll: true });
  }

  /** After the marks or the view have changed by anything but scrolling. */
  moved() {
    [this.pointer, this.notice, byId("matches").value] = [null, "", ""];
    for (const panel of this.panels) panel.refresh();
    this.describe();
    this.draw();
  }

  scrolled() {
    this.notice = "";
    this.statusTimer ||= setTimeout(() => {
      this.statusTimer = 0;
      this.describe();
    }, STATUS_DELAY);
    this.draw();
  }

  point(pointer) {
    this.pointer = pointer;
    if (pointer) this.notice = "";
    this.describe();
  }

  say(notice) {
    this.notice = notice;
    this.describe();
  }

  describe() {
    byId("status").textContent = this.notice || statusText(this.cells, this.viewport, this.pointer);
  }

  /** At most once a frame. */
  draw() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      const { clientWidth, clientHeight } = byId("overview");
      if (!clientWidth || !this.viewport.width) return;
      this.painter.alignment(sized(byId("cells"), this.viewport.width, this.viewport.height));
      this.painter.overview(sized(byId("overview"), clientWidth, clientHeight), clientWidth, clientHeight);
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
