// Keys that work everywhere, the warning on leaving, and the charts' labels.
addEventListener("beforeunload", (event) => {
  if (document.querySelector('[data-unsaved="yes"]')) event.preventDefault();
});

let lastInStudy = null; // F6 goes to the figures, and back to this
addEventListener(
  "keydown",
  (event) => {
    const target = event.target;
    if (event.key === "Tab" && target.closest(".cm-editor")) event.stopPropagation(); // Tab moves on, as everywhere
    if (event.key === "F6") {
      event.preventDefault();
      if (!target.closest(".results")) lastInStudy = target.closest(".study") && target;
      const back = lastInStudy?.isConnected ? lastInStudy : document.querySelector(".study button");
      (target.closest(".results") ? back : document.querySelector(".q-tab--active")).focus();
    }
    if (!(event.ctrlKey || event.metaKey) || event.altKey) return;
    const letter = /^[a-z]$/i.test(event.key) ? event.key.toLowerCase() : event.code.slice(3).toLowerCase();
    const action = { s: "save", y: "redo", z: event.shiftKey ? "redo" : "undo" }[letter];
    const elsewhere = target.matches("input, textarea") && !target.closest(".controls");
    if (!action || (elsewhere && action !== "save")) return;
    event.preventDefault();
    event.stopPropagation();
    if (target.closest(".controls")) target.dispatchEvent(new Event("blur")); // sends what is half typed
    emitEvent("shortcut", action);
  },
  true,
);

// A tooltip is built from elements, so that a name stays text. Each point has a heading, a name and a figure.
function probkitTip(hovered) {
  const tip = document.createElement("div");
  const points = [hovered].flat().filter((point) => point.data?.tip);
  const add = (parent, tag, textContent) => parent.appendChild(Object.assign(document.createElement(tag), { textContent }));
  tip.className = "tip";
  if (points.length) add(tip, "b", points[0].data.tip[0]);
  for (const point of points) {
    const line = add(tip, "div", "");
    add(line, "i", "").style.background = point.color;
    add(line, "span", point.data.tip[1]);
    add(line, "b", point.data.tip[2]);
  }
  return tip;
}

const probkitShort = (cell) => cell.data.short;
const probkitNumber = (number) => number.toLocaleString(document.documentElement.lang);
// A place on an axis takes two short lines: d8/d6 breaks at its slash.
const probkitPlace = (name) =>
  (name.length < 9 ? name.replace("/", "/\n") : name)
    .split(" · ")
    .map((part) => (part.length > 18 ? part.slice(0, 17) + "…" : part))
    .join("\n");
