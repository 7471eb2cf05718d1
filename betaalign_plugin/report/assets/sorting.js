"use strict";

const collator = new Intl.Collator("en", { numeric: true });

function compare(first, second) {
  if (!("value" in first.dataset)) return collator.compare(first.textContent, second.textContent);
  return first.dataset.value - second.dataset.value || 0;
}

/** Rising, or falling if it was rising already. */
function sortBy(heading) {
  const [head, ...rows] = heading.closest("table").rows;
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of head.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  rows.sort((first, second) => sign * compare(first.cells[heading.cellIndex], second.cells[heading.cellIndex]));
  for (const row of rows) head.parentNode.append(row);
}

for (const heading of document.querySelectorAll("th")) {
  const button = document.createElement("button");
  button.textContent = heading.textContent;
  button.onclick = () => sortBy(heading);
  heading.replaceChildren(button);
}
