// Tables that sort, filter and say what they leave out. Each is one stop for Tab; arrows move within.
/* global element, note, words, percent, whole, bar, setting, keepInUrl, onArrows */
/* exported listTable, roveOverLinks, cutNote, COST_COLUMNS, SHARE_COLUMN */

/** @typedef {{key: string, heading: string, number?: boolean, main?: boolean, show?: (row: Row) => Content}} Column */

const FIRST_ROWS = 25;
const ROWS_WORTH_A_FILTER = 6;
/** @type {Column} */
const SHARE_COLUMN = {key: "percent", heading: "Share", number: true, show: row => [percent(row.percent), bar(row.percent)]};
/** @type {Column[]} */
const COST_COLUMNS = [SHARE_COLUMN, {key: "samples", heading: "Samples", number: true},
  {key: "mean_latency", heading: "Mean cycles", number: true}];

/** @type {(kept: number, total: number, noun: string, command: string) => Content} */
const cutNote = (kept, total, noun, command) => kept < total &&
  note(`This page holds ${whole(kept)} of ${whole(total)} ${noun}. For the rest, run `, element("code", {}, command), ".");

/** @type {(container: HTMLElement) => HTMLElement} */
function roveOverLinks(container) {
  const links = [...container.querySelectorAll("a")];
  const stopAt = chosen => links.forEach(other => other.setAttribute("tabindex", other === chosen ? 0 : -1));
  stopAt(container.querySelector("a[aria-current]") || links[0]);
  container.onkeydown = onArrows((right, down) => {
    const from = document.activeElement;
    const ahead = right + down > 0 ? links.slice(links.indexOf(from) + 1) : links.slice(0, links.indexOf(from)).reverse();
    const next = ahead.find(other => right || !from.closest("tr") || other.closest("tr") !== from.closest("tr"));
    if (!next) return;
    stopAt(next);
    next.focus();
  });
  return container;
}

/** @type {(row: Row, column: Column) => HTMLElement} */
function tableCell(row, {key, heading, number, main, show}) {
  const content = row[key] === null && !main ? null : show ? show(row) : number ? whole(row[key]) : words(row[key]);
  return element("td", {class: main ? "main" : number ? "number" : null, "data-label": heading}, content);
}

/** @type {(rows: Row[], columns: Column[], filter: string, sort: string) => Row[]} `sort` is a key, after "-" to descend. */
function selectRows(rows, columns, filter, sort) {
  const matches = value => typeof value === "string" && value.toLowerCase().includes(filter.toLowerCase());
  const chosen = rows.filter(row => !filter || columns.some(({key}) => matches(row[key])));
  const key = sort.replace("-", ""), sign = sort.startsWith("-") ? -1 : 1;
  return chosen.sort((one, other) =>
    (one[key] === null) - (other[key] === null) || sign * ((one[key] > other[key]) - (one[key] < other[key])));
}

/** @type {(id: string, rows: Row[], allColumns: Column[], firstRows?: number) => HTMLElement} */
function listTable(id, rows, allColumns, firstRows = FIRST_ROWS) {
  const columns = allColumns.filter(({key, main}) => main || rows.some(row => row[key] !== null));
  const body = element("tbody", {});
  const status = element("p", {class: "note", role: "status"});
  const own = name => setting(`${id}.${name}`) || "";
  const change = (name, value) => {
    keepInUrl({[`${id}.${name}`]: value || null});
    fill();
  };
  const headings = columns.map(({key, heading, number}) => element("th", {scope: "col", class: number ? "number" : null},
    element("button", {onclick: () => change("sort", own("sort") === `-${key}` || (!number && own("sort") !== key)
      ? key : `-${key}`)}, heading)));
  const more = element("button", {class: "more", onclick: () => change("all", own("all") ? null : "1")});
  const filter = element("input", {type: "search", placeholder: "Filter ( / )", "aria-label": "Filter", value: own("filter"),
    oninput: () => change("filter", filter.value)});

  function fill() {
    const chosen = selectRows(rows, columns, own("filter"), own("sort"));
    const shown = own("all") ? chosen : chosen.slice(0, firstRows);
    headings.forEach((heading, at) => heading.setAttribute("aria-sort",
      {[columns[at].key]: "ascending", [`-${columns[at].key}`]: "descending"}[own("sort")] || "none"));
    body.replaceChildren(...shown.map(row => element("tr", {}, columns.map(column => tableCell(row, column)))));
    roveOverLinks(body);
    status.textContent = chosen.length === 0 ? `None of the ${whole(rows.length)} rows matches “${own("filter")}”.`
      : shown.length < rows.length ? `Showing ${whole(shown.length)} of ${whole(rows.length)} rows.` : "";
    more.hidden = chosen.length <= firstRows;
    more.textContent = own("all") ? "Show fewer" : `Show all ${whole(chosen.length)}`;
  }

  if (rows.length === 0) return note("None in this page.");
  fill();
  return element("div", {class: "list"}, rows.length >= ROWS_WORTH_A_FILTER && filter,
    element("div", {class: "scroll"}, element("table", {}, element("thead", {}, element("tr", {}, headings)), body)),
    element("div", {class: "foot"}, status, more));
}
