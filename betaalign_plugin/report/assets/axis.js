/** The rows or the columns: which are in view, and which are marked. */
class Axis {
  cursor = null;
  chosen = null; // the first and last of a range
  #origin = null; // from which a range is extended
  // What a zoom keeps in place. Only the user moves it, so it outlasts a zoom at which nothing can scroll.
  #anchor = { cell: 0, share: 0 };
  #settled = 0;

  constructor(scroller, scrollProperty, count) {
    Object.assign(this, { scroller, scrollProperty, count, offset: 0 });
  }

  /** Cells of `size` pixels fill `length` pixels, after a margin of `start`. */
  lay(start, length, size) {
    Object.assign(this, { start, length, size });
    this.#restore();
  }

  /** Whether the user has scrolled since the last call. */
  noticeScroll() {
    const position = this.scroller[this.scrollProperty];
    if (position === this.#settled) return false;
    this.#settle(position);
    const share = this.offset ? 0.5 : 0;
    this.#anchor = { cell: (this.offset + share * this.length) / this.size, share };
    return true;
  }

  centre(cell) {
    this.#anchor = { cell, share: 0.5 };
    this.#restore();
  }

  /** Scrolls no further than it must to show the cursor. */
  moveTo(index, extend = false) {
    index = clamp(index, 0, this.count - 1);
    this.#origin = extend ? (this.#origin ?? index) : index;
    this.cursor = index;
    if (extend) this.choose(this.#origin, index);
    const middle = clamp(this.pixel(index + 0.5) - this.start, this.size / 2, this.length - this.size / 2);
    this.#anchor = { cell: index + 0.5, share: middle / this.length };
    this.#restore();
  }

  jumpTo(index) {
    this.cursor = this.#origin = index;
    if (index !== null) this.centre(index + 0.5);
  }

  choose(from, to) {
    this.chosen = [Math.min(from, to), Math.max(from, to)];
  }

  clear() {
    this.cursor = this.#origin = this.chosen = null;
  }

  get chosenOrAll() {
    return this.chosen ?? [0, this.count - 1];
  }

  get first() {
    return this.indexAt(this.start);
  }

  get last() {
    return Math.min(Math.ceil((this.offset + this.length) / this.size), this.count) - 1;
  }

  /** Those in view. Where cells are smaller than pixels, one for each pixel. */
  get visible() {
    const { first, last } = this;
    return spread(first, last + 1, Math.ceil((last + 1 - first) * Math.min(this.size, 1)));
  }

  pixel(index) {
    return this.start + index * this.size - this.offset;
  }

  indexAt(pixel) {
    return Math.floor((pixel - this.start + this.offset) / this.size);
  }

  /** Null in the margin, and past the last. */
  under(pixel) {
    return pixel >= this.start && this.indexAt(pixel) < this.count ? this.indexAt(pixel) : null;
  }

  #restore() {
    this.scroller[this.scrollProperty] = Math.round(this.#anchor.cell * this.size - this.#anchor.share * this.length);
    this.#settle(this.scroller[this.scrollProperty]);
  }

  #settle(position) {
    this.#settled = position;
    this.offset = Math.max(Math.round(position), 0);
  }
}

/** So many whole numbers at even steps. */
function spread(start, stop, count) {
  return Array.from({ length: count }, (_, at) => start + Math.floor((at * (stop - start)) / count));
}

