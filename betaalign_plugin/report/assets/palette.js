const MIDDLING = 70; // percent, as in the legend's ramp
const LABEL_FAMILY = "system-ui, sans-serif";
const LETTER_FAMILY = 'ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace';
const DROPPED_FADE = 0.65;

const channels = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
const hex = (values) => `#${values.map((value) => value.toString(16).padStart(2, "0")).join("")}`;
const mix = (from, to, share) => {
  const target = channels(to);
  return hex(channels(from).map((value, i) => Math.round(value + (target[i] - value) * share)));
};

/** The colours of the theme that an element has, and those of the cells. */
class Palette {
  constructor(cells, byConfidence, themed) {
    const style = getComputedStyle(themed);
    for (const name of ["paper", "ink", "faint", "panel", "accent", "doubtful", "middling", "sure"]) {
      this[name] = style.getPropertyValue(`--${name}`).trim();
    }
    const shade = (percent) =>
      percent < MIDDLING
        ? mix(this.doubtful, this.middling, percent / MIDDLING)
        : mix(this.middling, this.sure, (percent - MIDDLING) / (100 - MIDDLING));
    const colour = (code) => {
      const letter = String.fromCharCode(code).toUpperCase();
      return (cells.groups.find((group) => group.letters.includes(letter)) ?? cells.groups.at(-1)).colour;
    };
    this.byConfidence = byConfidence;
    this.letter = byConfidence ? this.ink : "#000000";
    this.values = byConfidence ? cells.confidences : cells.letters; // for each cell, its place in `fills`
    this.fills = byConfidence ? range(0, 101).map(shade) : range(0, 128).map(colour);
  }
}

