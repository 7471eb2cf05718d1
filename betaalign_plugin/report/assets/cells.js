"use strict";

/** The reverse of `packed` in cells.py. */
async function unpack(base64) {
  const text = atob(base64);
  const gzip = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) gzip[i] = text.charCodeAt(i);
  const stream = new Response(gzip).body.pipeThrough(new DecompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());

  let offset = 0;
  const take = (length) => bytes.subarray(offset, (offset += length));
  const head = JSON.parse(new TextDecoder().decode(take(bytes.indexOf(10) + 1)));
  const { width } = head;
  const height = head.rows.length;
  return {
    ...head,
    height,
    tracks: { Confidence: take(width), Conservation: take(width), Gaps: take(width) },
    kept: take(width),
    letters: take(width * height),
    confidences: take(width * height),
  };
}

