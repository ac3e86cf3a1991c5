// Puts the page together from the URL: the header, the views, and the keys that work everywhere.
/* global element, note, words, whole, unpack, setting, numberSetting, hashWith, hashOf, link, NARROW */
/* global summaryView, dataView, objectView, codeView, functionView, memoryView, heatView, sharingView */
/* global contendedLineView, flameView, comparisonView */
/* exported titleBlock */

/** @type {Table} */
const profile = unpack(...JSON.parse(document.getElementById("profile").textContent));
const isComparison = "file_before" in profile.facts;
/** @type {Row[]} */
const events = isComparison ? [...new Set(profile.map(row => row.event))].map(name => ({name})) : profile;
/** @type {Row[]} A view that has `items` shows one of them when the URL has an `id`. */
const VIEWS = isComparison ? [{name: "changes", title: "Changes", draw: comparisonView}] : [
  {name: "summary", title: "Summary", draw: summaryView},
  {name: "data", title: "Data", draw: dataView, items: event => event.objects, drawItem: objectView,
    applies: event => event.objects.length > 0},
  {name: "code", title: "Code", draw: codeView, items: event => event.functions, drawItem: functionView},
  {name: "sharing", title: "Sharing", draw: sharingView, items: () => profile.facts.sharing, drawItem: contendedLineView,
    applies: () => profile.facts.sharing.length > 0},
  {name: "memory", title: "Levels", draw: memoryView,
    applies: event => event.levels.length > 0 || event.nodes.some(row => row.data_node !== null)},
  {name: "heat", title: "Heat map", draw: heatView, applies: event => !event.heat || event.heat.length > 0},
  {name: "flame", title: "Flame graph", draw: flameView, applies: event => event.flame.length > 0}];

/** @type {(list: string, name: string, ...facts: Content[]) => HTMLElement} */
function titleBlock(list, name, ...facts) {
  return element("div", {class: "title"}, link(hashOf({view: setting("view")}), `← ${list}`),
    element("h2", {}, words(name)), note(words(facts.filter(Boolean).join(""))));
}

/** @type {() => void} */
function switchTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
}

/** @type {(event: Row, views: Row[], current: Row) => HTMLElement} */
function headerContent(event, views, current) {
  const {file, command, cpu, file_before: before, file_after: after} = profile.facts;
  const origin = isComparison ? `${before} → ${after}` : [file, command, cpu].filter(Boolean).join(" · ");
  const label = other => (isComparison ? other.name : `${other.name} (${whole(other.samples)} samples)`);
  return element("div", {}, element("div", {class: "brand"}, element("h1", {}, "hwlens"), element("p", {title: origin}, origin),
    element("button", {id: "theme", onclick: switchTheme}, "Light or dark")),
  element("nav", {}, views.map(view =>
    element("a", {href: hashOf({view: view.name}), "aria-current": view === current ? "page" : null}, view.title)),
  events.length < 2 ? note(words(label(event))) : element("select", {id: "event", "aria-label": "Event",
    onchange: change => location.assign(hashOf({event: change.target.selectedIndex, view: current.name}))},
  events.map(other => element("option", {selected: other === event ? "" : null}, label(other))))));
}

/** @type {() => void} */
function render() {
  const event = events[numberSetting("event")] || events[0];
  const views = VIEWS.filter(view => !view.applies || view.applies(event));
  const view = views.find(other => other.name === setting("view")) || views[0];
  const item = view.items && view.items(event)[numberSetting("id")];
  document.querySelector("header").replaceChildren(headerContent(event, views, view));
  document.querySelector("main").replaceChildren(element("div", {id: "view", tabindex: -1},
    profile.facts.selection && element("p", {id: "selection", class: "note"},
      words(`Only the samples selected by ${profile.facts.selection}. Shares are of those.`)),
    item ? view.drawItem(item, event, profile) : view.draw(event, profile)));
}

/** @type {(change: HashChangeEvent) => void} Keeps the keyboard's place. */
function onNavigation(change) {
  const from = new URL(change.oldURL).hash, old = new URLSearchParams(from.slice(1));
  const isSameView = ["view", "id"].every(key => old.get(key) === setting(key)), focused = document.activeElement.id;
  render();
  const origin = [...document.querySelectorAll("main a")].find(other => other.hash === from);
  const target = (focused === "event" && document.getElementById("event")) ||
    document.querySelector("main [aria-current]") || origin;
  if (!isSameView) scrollTo(0, 0);
  (target || document.getElementById("view")).focus({preventScroll: !target});
}

/** @type {(press: KeyboardEvent) => void} Escape undoes the narrowest choice. */
function onKey(press) {
  const filters = [...document.querySelectorAll("main input")];
  if (press.key === "/" && filters.length > 0 && !filters.includes(press.target)) {
    press.preventDefault();
    filters[0].focus();
  }
  if (press.key !== "Escape") return;
  press.preventDefault();
  const filled = filters.find(filter => filter.value), choice = ["line", "field", "frame"].find(setting);
  if (filled) Object.assign(filled, {value: ""}).dispatchEvent(new Event("input"));
  else if (choice) location.assign(hashWith({[choice]: null}));
  else if (setting("view")) location.assign(hashOf({view: setting("id") && setting("view")}));
}

if (events.length > 0) {
  render();
  addEventListener("hashchange", onNavigation);
  addEventListener("keydown", onKey);
  NARROW.addEventListener("change", render);
}
