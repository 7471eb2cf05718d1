/** The pointer and the keyboard, on the alignment and its overview. */
function listenToGestures(viewer) {
  const { rows, columns, scroller } = viewer.viewport;
  const [canvas, overview] = [byId("cells"), byId("overview")];

  const pan = (event) => {
    if (!overview.hasPointerCapture(event.pointerId)) return;
    rows.centre(rows.count * clamp(event.offsetY / overview.clientHeight, 0, 1));
    columns.centre(columns.count * clamp(event.offsetX / overview.clientWidth, 0, 1));
    viewer.moved();
  };
  overview.addEventListener("pointerdown", (event) => (overview.setPointerCapture(event.pointerId), pan(event)));
  overview.addEventListener("pointermove", pan);

  // A press on the names takes whole rows, and one on the tracks whole columns.
  let pressed = [];
  const indexAt = (axis, event) => axis.indexAt(axis === rows ? event.offsetY : event.offsetX);
  const mark = (event, extend) => {
    if (extend) rows.chosen = columns.chosen = null;
    for (const axis of pressed) axis.moveTo(indexAt(axis, event), extend);
    viewer.moved();
  };
  const press = (event) => {
    pressed = [event.offsetY >= rows.start && rows, event.offsetX >= columns.start && columns].filter(Boolean);
    viewer.focus(); // first, since a field that has the focus does not follow the cursor
    mark(event, event.shiftKey);
  };
  const isTouch = (event) => event.pointerType === "touch"; // a finger scrolls, so it marks only by a tap
  canvas.addEventListener("pointerup", (event) => isTouch(event) && press(event));
  canvas.addEventListener("pointerdown", (event) => {
    if (isTouch(event) || event.button) return;
    canvas.setPointerCapture(event.pointerId);
    press(event);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (isTouch(event)) return;
    if (!canvas.hasPointerCapture(event.pointerId)) viewer.point({ x: event.offsetX, y: event.offsetY });
    else if (pressed.some((axis) => indexAt(axis, event) !== axis.cursor)) mark(event, true);
  });
  canvas.addEventListener("pointerleave", () => viewer.point(null));

  scroller.addEventListener("keydown", (event) => {
    const move = keyMove(event, rows, columns);
    if (event.key === "Escape") viewer.clear();
    if (!move) return;
    event.preventDefault();
    const [moving, step] = move;
    const isPlaced = rows.cursor !== null && columns.cursor !== null;
    for (const axis of [rows, columns]) axis.cursor ?? axis.moveTo(axis.first);
    for (const axis of [rows, columns]) {
      const isMoved = axis === moving && (isPlaced || Math.abs(step) > 1); // the first arrow only places the cursor
      axis.moveTo(axis.cursor + (isMoved ? step : 0), event.shiftKey);
    }
    viewer.moved();
  });
}

/** The axis along which a key moves the cursor, and how far. */
function keyMove({ key, ctrlKey, altKey, metaKey }, rows, columns) {
  if (altKey || metaKey) return undefined;
  const page = (axis) => Math.max(Math.floor(axis.length / axis.size), 1);
  const step = (axis) => (ctrlKey ? page(axis) : 1);
  return {
    ArrowLeft: [columns, -step(columns)],
    ArrowRight: [columns, step(columns)],
    ArrowUp: [rows, -step(rows)],
    ArrowDown: [rows, step(rows)],
    PageUp: [rows, -page(rows)],
    PageDown: [rows, page(rows)],
    Home: [ctrlKey ? rows : columns, -Infinity],
    End: [ctrlKey ? rows : columns, Infinity],
  }[key];
}

