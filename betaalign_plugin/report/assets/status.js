/** On the cell under the pointer, or else the cursor if it is in view, or else the view. */
function statusText(cells, { rows, columns }, pointer) {
  const marked = (axis) => (axis.cursor !== null && axis.cursor >= axis.first && axis.cursor <= axis.last ? axis.cursor : null);
  const pointed = pointer ? [rows.under(pointer.y), columns.under(pointer.x)] : [];
  const [row, column] = pointed.some((index) => index !== null) ? pointed : [marked(rows), marked(columns)];
  const inView = (name, { first, last, count }) =>
    `${name} ${withCommas(first + 1)} to ${withCommas(last + 1)} of ${withCommas(count)}`;
  return [
    column === null ? inView("Columns", columns) : columnText(cells, column),
    row === null ? inView("Rows", rows) : rowText(cells, row, column),
  ].join("\n");
}

const share = (percent) => (percent === UNDEFINED ? "none" : (percent / 100).toFixed(2));

function columnText({ tracks, kept }, column) {
  const values = Object.entries(tracks).map(([name, track]) => `${name.toLowerCase()} ${share(track[column])}`);
  return `Column ${withCommas(column + 1)}${kept[column] ? "" : " (dropped)"}: ${values.join(", ")}`;
}

function rowText(cells, row, column) {
  const name = `Row ${withCommas(row + 1)}: ${cells.names[row]}`;
  if (column === null) return name;
  const [cell, number] = [row * cells.width + column, cells.residuesThrough(row, column)];
  const what = cells.letters[cell]
    ? `Residue ${String.fromCharCode(cells.letters[cell])}${number}: confidence ${share(cells.confidences[cell])}`
    : `Gap ${number ? `after residue ${number}` : "at the start"}`;
  return `${what} \u00b7 ${name}`;
}

