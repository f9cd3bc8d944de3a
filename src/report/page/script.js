// @ts-check
"use strict";

/**
 * Numbers before text, and empty cells last.
 * @param {string} a
 * @param {string} b
 * @returns {number}
 */
function compareCells(a, b) {
  const [x, y] = [a, b].map((cell) => parseFloat(cell.replace(/[,+$]/g, "")));
  if (Number.isNaN(x) && Number.isNaN(y)) return Number(a === "") - Number(b === "") || a.localeCompare(b);
  return Number(Number.isNaN(x)) - Number(Number.isNaN(y)) || x - y;
}

for (const table of document.querySelectorAll("table")) {
  const headers = [...table.querySelectorAll("th")];
  headers.forEach((header, column) => {
    header.addEventListener("click", () => {
      const sign = header.ariaSort === "ascending" ? -1 : 1;
      /** @type {(row: HTMLTableRowElement) => string} */
      const cell = (row) => row.cells[column].textContent ?? "";
      const body = table.tBodies[0];
      body.append(...[...body.rows].sort((a, b) => sign * compareCells(cell(a), cell(b))));
      for (const other of headers) other.ariaSort = null;
      header.ariaSort = sign > 0 ? "ascending" : "descending";
    });
  });
}

for (const button of document.querySelectorAll(".commands button")) {
  button.addEventListener("click", () => {
    const code = button.previousElementSibling;
    if (!code) return;
    // Where the browser keeps the clipboard closed, the selection is still there to copy by hand.
    getSelection()?.selectAllChildren(code);
    navigator.clipboard?.writeText(code.textContent ?? "").then(
      () => (button.textContent = "Copied"),
      () => (button.textContent = "Selected"),
    );
  });
}
