// Keys that work everywhere, and the warning on leaving.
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
