const element = (id) => document.getElementById(id);
// Plotly reads its own subset of HTML in every text, so users' text is escaped for it.
const plain = (text) => String(text).replace(/&/g, "&amp;").replace(/</g, "&lt;").replace(/>/g, "&gt;");
// Right-to-left text would reorder the numbers and signs around it.
const apart = (text) => (/[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/.test(text) ? `\u2068${text}\u2069` : text);
// There a swipe must scroll the page, so zooming is left to the buttons.
const isTouch = matchMedia("(pointer: coarse)").matches;

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const isNumber = heading.classList.contains("n");
  const before = heading.getAttribute("aria-sort");
  const falls = before ? before === "ascending" : isNumber;
  const text = (row) => row.cells[heading.cellIndex].textContent.trim();
  const number = (cell) => Number(cell.replaceAll(",", ""));
  const words = new Intl.Collator(undefined, { numeric: true }).compare;
  const compare = isNumber ? (a, b) => number(a) - number(b) : words;
  const rows = [...body.rows].map((row) => [text(row), row]);
  rows.sort(([a], [b]) => (a === "") - (b === "") || (falls ? -1 : 1) * compare(a, b));
  body.append(...rows.map(([, row]) => row));
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", falls ? "descending" : "ascending");
}

for (const heading of document.querySelectorAll(".sortable th")) {
  heading.addEventListener("click", () => sortBy(heading));
}

for (const button of document.querySelectorAll(".enlarge")) {
  button.addEventListener("click", () => {
    element("enlarged").querySelector("img")?.remove();
    element("enlarged").append(button.firstElementChild.cloneNode());
    element("enlarged").showModal();
  });
}
element("enlarged").addEventListener("click", () => element("enlarged").close());

// A plot keeps its width in pixels, so it is drawn again for the paper, and then for the screen.
function resizePlot(width) {
  Plotly.relayout("plot", { width, height: width && 480, autosize: !width });
}
addEventListener("beforeprint", () => resizePlot(640));
addEventListener("afterprint", () => resizePlot(null));
