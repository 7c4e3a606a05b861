// @ts-check
"use strict";

/**
 * Sorts a table by the column of a header, the other way round each time. Cells without a number go last.
 * @param {HTMLTableCellElement} header
 * @param {HTMLTableSectionElement} body
 */
function sortBy(header, body) {
  const isText = header.classList.contains("text");
  const before = header.getAttribute("aria-sort");
  const ascending = before === null ? isText : before === "descending";
  header.parentElement?.querySelectorAll("th").forEach((other) => other.removeAttribute("aria-sort"));
  header.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  const rows = Array.from(body.rows).sort((first, second) => {
    const [a, b] = [first.cells[header.cellIndex], second.cells[header.cellIndex]];
    const [x, y] = [Number(a.dataset.value), Number(b.dataset.value)];
    const order = isText ? (a.textContent ?? "").localeCompare(b.textContent ?? "") : x - y;
    return Number.isNaN(order) ? Number(Number.isNaN(x)) - Number(Number.isNaN(y)) : ascending ? order : -order;
  });
  body.append(...rows);
}

document.addEventListener("click", ({ target }) => {
  const header = target instanceof Element ? target.closest("th button")?.closest("th") : null;
  const table = header?.closest("table");
  if (header && table) sortBy(header, table.tBodies[0]);
});
