// Tables that sort and filter, and the two that lead from data to its code and back.
/* global element, panel, absent, percent, whole */
/* exported sortableTable, explorerPanels */

function roughBytes(bytes) {
  const unit = Math.min(4, Math.floor(Math.log2(bytes) / 10));
  return `${Number((bytes / 1024 ** unit).toPrecision(2))} ${["B", "KiB", "MiB", "GiB", "TiB"][unit]}`;
}

// `columns` are [key, heading]. With `choose`, each name is a button.
function sortableTable(rows, columns, choose) {
  const state = {rows, key: null, descending: true, filter: "", chosen: null};
  const isNumber = key => rows.some(row => typeof row[key] === "number");
  const shown = columns.filter(([key]) => rows.some(row => row[key] !== null));
  const body = element("tbody", {});

  function cell(row, key) {
    if (key === "name" && choose) {
      return element("td", {},
        element("button", {"aria-pressed": row.name === state.chosen, onclick: () => choose(row.name)}, row.name));
    }
    if (!isNumber(key)) return element("td", {}, row[key]);
    if (key === "footprint") return element("td", {class: "number"}, row[key] ? roughBytes(row[key]) : "");
    return element("td", {class: "number"}, key === "percent" ? percent(row[key]) : whole(row[key]));
  }

  function update(changes) {
    Object.assign(state, changes);
    const {key, descending, filter} = state;
    const matching = state.rows.filter(row => shown.some(([column]) =>
      typeof row[column] === "string" && row[column].toLowerCase().includes(filter.toLowerCase())));
    if (key) matching.sort((one, other) => ((one[key] > other[key]) - (one[key] < other[key])) * (descending ? -1 : 1));
    headings.forEach((heading, at) => heading.setAttribute("aria-sort",
      shown[at][0] !== key ? "none" : descending ? "descending" : "ascending"));
    body.replaceChildren(...matching.map(row => element("tr", {}, shown.map(([column]) => cell(row, column)))));
  }

  const headings = shown.map(([key, heading]) => element("th", {scope: "col", class: isNumber(key) ? "number" : ""},
    element("button", {onclick: () => update({key, descending: state.key === key ? !state.descending : isNumber(key)})},
      heading)));
  update({});
  return {update, node: element("div", {class: "scroll"},
    element("table", {}, element("thead", {}, element("tr", {}, headings)), body))};
}

// One of the two tables. Choosing a name in it narrows the other to what goes with that name.
function explorerSide({id, title, rows, key, columns}, pairs, other) {
  const status = element("span", {class: "muted", "aria-live": "polite"});
  let chosen = null;
  const table = sortableTable(rows, columns, name => {
    chosen = chosen === name ? null : name;
    table.update({chosen});
    const button = [...table.node.querySelectorAll("td button")].find(candidate => candidate.textContent === name);
    if (button) button.focus();
    other().narrow(key, chosen);
  });
  const filter = element("input", {type: "search", placeholder: "Filter", "aria-label": `Filter the ${id}`,
    oninput: () => table.update({filter: filter.value})});

  function narrow(otherKey, name) {
    status.textContent = name === null ? "" : ` only with ${name}; choose it again for all`;
    const dsoOf = symbol => (rows.find(row => row.name === symbol) || {dso: null}).dso;
    table.update({rows: name === null ? rows : pairs.filter(pair => pair[otherKey] === name)
      .map(pair => ({...pair, name: pair[key], dso: dsoOf(pair[key]), mean_latency: null}))});
  }
  return {narrow, node: panel(id, title, filter, status, table.node)};
}

function explorerPanels(data, code, pairs) {
  const sums = [["percent", "Share"], ["samples", "Samples"], ["mean_latency", "Mean cycles"]];
  const codeSide = explorerSide({id: "code", title: "Code", rows: code, key: "sym",
    columns: [...sums, ["name", "Function"], ["dso", "In"]]}, pairs, () => dataSide);
  const dataSide = explorerSide({id: "data", title: "Data", rows: data, key: "data",
    columns: [...sums, ["name", "Object"], ["footprint", "Est. footprint"], ["fits", "Est. fit"],
      ["pattern", "Est. pattern"]]}, pairs, () => codeSide);
  if (data.length === 0) return element("div", {}, codeSide.node, absent("data", "Data", "this event has no data addresses"));
  return element("div", {class: "pair"}, dataSide.node, codeSide.node);
}
