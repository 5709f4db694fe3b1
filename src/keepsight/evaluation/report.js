function sortRows(heading) {
  const column = heading.cellIndex;
  const sign = heading.ariaSort === "ascending" ? 1 : -1;
  const body = heading.closest("table").tBodies[0];
  const text = (row) => row.cells[column].textContent;
  const number = (row) => (isNaN(text(row)) ? -1 : Number(text(row)));
  const compare = column
    ? (a, b) => number(a) - number(b)
    : (a, b) => text(a).localeCompare(text(b), undefined, { numeric: true });
  body.append(...[...body.rows].sort((a, b) => sign * compare(a, b)));
}

for (const heading of document.querySelectorAll("thead th")) {
  heading.addEventListener("click", () => {
    const ascending = heading.ariaSort ? heading.ariaSort === "descending" : !heading.cellIndex;
    for (const other of heading.parentElement.cells) other.ariaSort = null;
    heading.ariaSort = ascending ? "ascending" : "descending";
    sortRows(heading);
  });
}

const menu = document.getElementById("measure");

function showMeasure() {
  for (const cell of document.querySelectorAll("td[data-auc]")) {
    cell.textContent = cell.dataset[menu.value];
  }
  document.querySelectorAll("th[aria-sort]").forEach(sortRows);
}

menu.addEventListener("change", showMeasure);
addEventListener("pageshow", showMeasure); // a browser restores the menu when it reloads
