"use strict";

const UNDEFINED = 255; // in a track of percentages

/** The reverse of `packed` in cells.py. */
async function unpack(base64) {
  const text = atob(base64);
  const gzip = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) gzip[i] = text.charCodeAt(i);
  const stream = new Response(gzip).body.pipeThrough(new DecompressionStream("gzip"));
  return new Cells(new Uint8Array(await new Response(stream).arrayBuffer()));
}

class Cells {
  constructor(bytes) {
    let offset = 0;
    const take = (length) => bytes.subarray(offset, (offset += length));
    Object.assign(this, JSON.parse(new TextDecoder().decode(take(bytes.indexOf(10) + 1))));
    const { width } = this;
    this.height = this.rows.length;
    this.tracks = { Pairs: take(width), Confidence: take(width), Occupancy: take(width), Conservation: take(width) };
    this.kept = take(width);
    this.letters = take(width * this.height);
    this.confidences = take(width * this.height);
  }

  /** Character codes, with 0 for a gap. */
  lettersOf(row) {
    return this.letters.subarray(row * this.width, (row + 1) * this.width);
  }

  /** How many residues a row has up to this column and in it. */
  residuesThrough(row, column) {
    return this.lettersOf(row).subarray(0, column + 1).reduce((sum, letter) => sum + (letter > 0), 0);
  }

  /** Of a row's residue, counted from 1. It is -1 if the row has none of that number. */
  columnOf(row, number) {
    return this.lettersOf(row).findIndex((letter) => letter > 0 && --number === 0);
  }
}

const range = (start, stop) => Array.from({ length: Math.max(stop - start, 0) }, (_, at) => start + at);
const clamp = (value, least, most) => Math.max(Math.min(value, most), least);
const withCommas = new Intl.NumberFormat("en").format;

