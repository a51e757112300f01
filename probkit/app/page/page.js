// The link to the server, the warning on leaving, and keys that work everywhere.
const LONGEST_PART = 100_000; // letters. NiceGUI drops a message of over a million bytes, such as a large paste.

// A page that has lost its link takes no more typing. Once the server answers, it is drawn afresh from the server's text.
const isCutOff = () => document.body.classList.contains("is-cut-off");
const linked = setInterval(() => {
  if (!window.socket) return;
  clearInterval(linked);
  socket.on("connect", () => isCutOff() && location.reload());
  socket.on("disconnect", () => {
    document.body.classList.add("is-cut-off");
    for (const part of document.querySelectorAll(".workbench > :not(.cut-off)")) part.inert = true;
  });
  const emit = socket.emit.bind(socket);
  socket.emit = (name, message, ...rest) => {
    const whole = name === "event" ? JSON.stringify(message) : "";
    if (new Blob([whole]).size < 9 * LONGEST_PART) return emit(name, message, ...rest);
    const parts = whole.match(new RegExp(`.{1,${LONGEST_PART}}`, "gsu"));
    parts.forEach((text, at) => emitEvent("part", { text, last: at === parts.length - 1 }));
  };
}, 20);

// The editor's text as a file, which needs no server.
function downloadText() {
  const text = getElement(document.querySelector(".nicegui-codemirror")).editor.state.doc.toString();
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(new Blob([text])), download: "study.toml" }).click();
}

addEventListener("beforeunload", (event) => {
  if (document.querySelector('[data-unsaved="yes"]') && !isCutOff()) event.preventDefault();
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
    if (!action || isCutOff() || (elsewhere && action !== "save")) return;
    event.preventDefault();
    event.stopPropagation();
    if (target.closest(".controls")) target.dispatchEvent(new Event("blur")); // sends what is half typed
    emitEvent("shortcut", action);
  },
  true,
);
