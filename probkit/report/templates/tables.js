// Tables sort by any column, and their downloads follow. What is wider than the screen says so.
const point = document.documentElement.dataset.point;
const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });
const MOST_PINNED = 0.65; // the share of a table's width that its key columns may hold while the rest scrolls

function figureIn(text) {
  const fraction = text.match(/^(-?\d+)\/(\d+)$/);
  if (fraction) return Number((BigInt(fraction[1]) << 200n) / BigInt(fraction[2])) / 2 ** 200;
  const found = text.replace("−", "-").match(/-?\d[\d.,]*/);
  if (!found) return -Infinity;
  const figure = Number(found[0].split(point).map((part) => part.replace(/[.,]/g, "")).join("."));
  return figure + (text.startsWith("<") ? -1e-6 : text.startsWith(">") ? 1e-6 : 0);
}

// Python wrote one line of CSV for each row, so the download only needs the rows' order.
function downloadIn(link, rows) {
  const [kind, content] = link.href.split(",");
  const [header, ...lines] = atob(content).split("\r\n");
  const lineOf = new Map(rows.map((row, position) => [row, lines[position]]));
  return (sorted) => {
    link.href = `${kind},${btoa([header, ...sorted.map((row) => lineOf.get(row)), ""].join("\r\n"))}`;
  };
}

function makeSortable(part) {
  const body = part.querySelector("tbody");
  const headers = part.querySelectorAll("thead th");
  const reorderDownload = downloadIn(part.querySelector(".download"), [...body.rows]);
  for (const header of headers) {
    const button = document.createElement("button");
    button.append(...header.childNodes);
    header.append(button);
    header.addEventListener("click", () => {
      const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of headers) other.removeAttribute("aria-sort");
      header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const text = (row) => row.cells[header.cellIndex].textContent;
      const order = header.classList.contains("n") ? (a, b) => figureIn(a) - figureIn(b) || 0 : collator.compare;
      const sorted = [...body.rows].sort((a, b) => sign * order(text(a), text(b)));
      for (const row of sorted) body.append(row);
      reorderDownload(sorted);
      part.querySelector(".scroll").scrollTop = 0;
    });
  }
}

// The key columns stay in view, as many as leave room for figures. The style sheet pins the first.
function pinKeys(scroller, table) {
  const isWide = table.offsetWidth > scroller.clientWidth;
  const keys = [...table.tHead.rows[0].cells].slice(0, Number(table.dataset.keys));
  let left = 0;
  keys.map((key) => key.getBoundingClientRect().width).forEach((width, position) => {
    const fits = isWide && left + width <= MOST_PINNED * scroller.clientWidth;
    if (position && (fits || keys[position].classList.contains("pinned"))) {
      for (const { cells } of table.rows) {
        cells[position].classList.toggle("pinned", fits);
        cells[position].style.left = fits ? `${left}px` : "";
      }
    }
    left += width;
  });
}

function markEdges(scroller) {
  const hidden = scroller.scrollWidth - scroller.clientWidth;
  const part = scroller.closest(".table, figure");
  part.classList.toggle("wide", hidden > 1);
  part.classList.toggle("more", hidden - scroller.scrollLeft > 1);
}

function fit(scroller) {
  const table = scroller.querySelector("table");
  if (table) pinKeys(scroller, table);
  markEdges(scroller);
}

document.querySelectorAll(".table").forEach(makeSortable);
const sizes = new ResizeObserver((changes) => changes.forEach(({ target }) => fit(target.closest(".scroll"))));
for (const scroller of document.querySelectorAll(".scroll")) {
  sizes.observe(scroller);
  sizes.observe(scroller.firstElementChild);
  scroller.addEventListener("scroll", () => markEdges(scroller), { passive: true });
}
