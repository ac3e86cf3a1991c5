// Puts the page together, for one event at a time.
/* global element, unpack, whole, hierarchyPanel, latencyPanel, heatPanel, nodePanel, linePanel, flamePanel, explorerPanels */

const profile = unpack(JSON.parse(document.getElementById("profile").textContent)).facts;
const events = profile.overview.facts.events;

function showEvent(event) {
  const own = rows => rows.filter(row => row.event === event.event);
  const section = name => own(profile.overview).filter(row => row.section === name);
  const panels = [
    hierarchyPanel(section("level"), event),
    explorerPanels(section("data"), section("code"), own(profile.pairs)),
    linePanel(profile.sharing),
    latencyPanel(own(profile.latencies), section("level"), event),
    heatPanel(own(profile.heat).flatMap(row => row.cells), profile.heat.facts),
    nodePanel(own(profile.nodes)),
    flamePanel(own(profile.flame)),
  ];
  const isAbsent = node => node.classList.contains("absent");
  document.getElementById("panels").replaceChildren(...panels.filter(node => !isAbsent(node)), ...panels.filter(isAbsent));
}

function switchTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
}

document.querySelector("header").append(
  element("h1", {}, "hwlens"),
  element("p", {class: "muted"}, [profile.file, profile.command, profile.cpu].filter(Boolean).join(" · ")),
  events.length < 2 ? "" : element("select",
    {"aria-label": "Event", onchange: change => showEvent(events[change.target.selectedIndex])},
    events.map(event => element("option", {}, `${event.event} (${whole(event.samples)} samples)`))),
  element("button", {id: "theme", onclick: switchTheme}, "Light or dark"));
if (events.length > 0) showEvent(events[0]);
