// Sorts the table of trials by the column whose heading is clicked.
/* global document */

const body = document.querySelector("tbody");
const headings = [...document.querySelectorAll("th")];
headings.forEach((heading, column) => heading.addEventListener("click", () => {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  headings.forEach(other => other.removeAttribute("aria-sort"));
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const rows = [...body.rows].map(row => {
    const text = row.cells[column].textContent;
    return { row, text, number: text === "" ? NaN : Number(text) };
  });
  rows.sort((a, b) => isNaN(a.number) - isNaN(b.number) ||
    sign * (a.number - b.number || a.text.localeCompare(b.text)));
  rows.forEach(({ row }) => body.append(row));
}));
