// The explorer only looks up figures that Python computed. It knows no rule.
const explorer = document.getElementById("explorer");
const games = [...document.querySelectorAll("#explorer .game")].map((element) => {
  const rules = [...element.querySelectorAll(".rules select")];
  return { element, rules, choice: choiceOf(rules), ...partsOf(element.querySelector(".draft")) };
});

function choiceOf(rules) {
  return rules.map((menu) => menu.value).join("|");
}

function partsOf(draft) {
  const panels = [...draft.querySelectorAll(".panel")].map((panel) => ({
    lines: panel.querySelectorAll(".line"),
    ...JSON.parse(panel.querySelector("script").textContent),
  }));
  return { menus: [...draft.querySelectorAll("select")], panels };
}

// Each draft of the rules has menus and panels of its own. The chosen case stays, as far as the draft has it.
function followRules(game) {
  if (game.choice === choiceOf(game.rules)) return;
  game.choice = choiceOf(game.rules);
  game.picked = new Map([...(game.picked ?? []), ...game.menus.map((menu) => [menu.name, menu.value])]);
  const template = [...game.element.querySelectorAll("template")].find((one) => one.dataset.choice === game.choice);
  const draft = game.element.querySelector(".draft");
  draft.replaceChildren(template.content.cloneNode(true));
  Object.assign(game, partsOf(draft));
  for (const menu of game.menus) choose(menu, game.picked.get(menu.name));
}

function choose(menu, value) {
  const options = [...menu.options];
  const wanted = options.find((one) => one.value === value) ?? options.find((one) => one.defaultSelected);
  (wanted ?? options[0]).selected = true;
}

// Each menu by its name in the address. A name that an earlier game has taken gets the game's number.
function menusByName() {
  const named = new Map();
  games.forEach(({ rules, menus }, number) => {
    for (const menu of [...rules, ...menus]) named.set(named.has(menu.name) ? `${menu.name}.${number + 1}` : menu.name, menu);
  });
  return named;
}
const PLACE = "@"; // in the address, the part of the page that a link led to

// Each address that is opened or pasted starts a visit. The entries that links add to the history belong to it.
let visit = history.state?.visit ?? Math.random();

// A panel's figures for the chosen case, and for every other value of the menus in `varied`.
function figuresOf(panel, menus, varied = []) {
  let cases = [[]];
  for (const key of panel.keys) {
    const menu = menus.find((one) => one.name === key);
    const values = varied.includes(menu) ? [...menu.options].map((option) => option.value) : [menu.value];
    cases = cases.flatMap((start) => values.map((value) => [...start, value]));
  }
  return cases.map((values) => panel.rows[values.join("|")]);
}

// The menus that change no figure. They are varied together, or two of them could lock each other for good.
function idleMenus({ menus, panels }) {
  const idle = [];
  for (const menu of [...menus].reverse()) {
    const isSteady = (panel) => new Set(figuresOf(panel, menus, [menu, ...idle]).map(String)).size === 1;
    if (panels.every(isSteady)) idle.push(menu);
  }
  return idle;
}

function show(game) {
  followRules(game);
  for (const menu of game.rules) menu.disabled = false;
  for (const panel of game.panels) {
    const [figures] = figuresOf(panel, game.menus);
    panel.lines.forEach((line, position) => {
      const [share, text] = figures?.[position] ?? [0, "–"];
      line.querySelector(".bar").style.width = `${share}%`;
      line.querySelector("b").textContent = text;
    });
  }
  const idle = idleMenus(game);
  for (const menu of game.menus) menu.disabled = idle.includes(menu);
}

function readAddress() {
  const hash = location.hash.slice(1);
  if (!hash.includes("=")) return { choice: null, place: hash };
  const choice = new URLSearchParams(hash);
  return { choice, place: choice.get(PLACE) ?? "" };
}

function writeAddress(place) {
  const isPlain = [...menusByName().values()].every((menu) => menu.selectedOptions[0].defaultSelected);
  const choice = new URLSearchParams([...menusByName()].map(([name, menu]) => [name, menu.value]));
  const hash = isPlain && !readAddress().choice ? place : `${choice}${place && `&${PLACE}=${place}`}`;
  history.replaceState({ visit }, "", hash ? `#${hash}` : location.href);
}

// Twice, since the rules decide which other menus there are.
function setMenus(choice) {
  const setAll = () => menusByName().forEach((menu, name) => choose(menu, choice?.get(name)));
  setAll();
  games.forEach(followRules);
  setAll();
}

// The menus follow an address of another visit. Within a visit, links, Back and Forward leave them alone.
function follow(isOpened) {
  const { choice, place } = readAddress();
  const known = history.state?.visit;
  const arrived = known ?? (choice ? Math.random() : visit);
  if (isOpened || arrived !== visit) setMenus(choice);
  // To an entry that it knows, the browser itself returns to where the reader was.
  if (choice && !known) (document.getElementById(place) ?? explorer).scrollIntoView();
  visit = arrived;
  games.forEach(show);
  writeAddress(place);
}

if (explorer) {
  for (const game of games) {
    game.element.addEventListener("change", () => {
      show(game);
      writeAddress("");
    });
  }
  addEventListener("hashchange", () => follow(false));
  follow(true);
}
