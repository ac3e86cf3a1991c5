// The pictures of memory: its levels and their latencies, footprints against the caches, and the nodes.
/* global element, panel, note, words, percent, whole, roughBytes, largest, bar, axis, link */
/* global listTable, cutNote, heatStyle, objectHash */
/* exported memoryView, footprintPanel, matrixTable */

const DRAWN_FOOTPRINTS = 12;

/** @type {(least: number, most: number, steps: number) => {place: (value: number) => number, ticks: number[]}} */
function logScale(least, most, steps) {
  const first = Math.floor(Math.log2(least));
  const stride = Math.max(1, Math.ceil((Math.log2(most) - first) / steps));
  const count = Math.max(1, Math.ceil((Math.log2(most) - first) / stride));
  return {place: value => 100 * (Math.log2(value) - first) / (count * stride),
    ticks: Array.from({length: count + 1}, (_, at) => 2 ** (first + at * stride))};
}

/** @type {(objects: Table, caches: Table) => Content} */
function footprintPanel(objects, caches) {
  const known = objects.filter(row => row.footprint), drawn = known.slice(0, DRAWN_FOOTPRINTS);
  if (drawn.length === 0) return null;
  const {place, ticks} = logScale(32, largest([...drawn.map(row => row.footprint), ...caches.map(row => row.bytes)]), 4);
  const marks = label => caches.map(cache => element("span", {class: "mark", style: `left:${place(cache.bytes)}%`},
    label && cache.name));
  return panel("footprints", "Estimated footprints against the caches", element("div", {class: "chart"},
    element("span", {}), element("div", {class: "track"}, marks(true)),
    drawn.map(row => [element("div", {}, link(objectHash(row.id), words(row.name)),
      element("span", {class: "note"}, ` ${roughBytes(row.footprint, 2)}`)),
    element("div", {class: "track"}, element("i", {class: row.fits === "memory" ? "memory" : row.fits ? "cached" : "unknown",
      style: `width:${place(row.footprint)}%`}), marks(false))]),
    element("span", {}), axis(ticks.map(bytes => [place(bytes), roughBytes(bytes)]))),
  note("Bytes in use, on a log scale. ", caches.length === 0 ? "The recording has no cache sizes."
    : `${caches.map(cache => `${cache.name} holds ${roughBytes(cache.bytes)}`).join(", ")}. Orange data probably misses ` +
      "them all; objects compete for a cache, so a smaller one can too.",
  known.length > drawn.length && ` These are the costliest ${drawn.length} of the ${known.length} with an estimate.`));
}

/** @type {(levels: Row[]) => Content} */
function latencyPanel(levels) {
  const buckets = levels.flatMap(level => level.latencies);
  if (buckets.length === 0) return null;
  const {place, ticks} = logScale(Math.min(...buckets.map(row => row.from)), largest(buckets.map(row => row.to)), 5);
  return panel("latency", "Latency", element("div", {class: "histograms"}, levels.filter(row => row.median).map(level => {
    const tallest = largest(level.latencies.map(row => row.samples));
    return element("div", {}, element("h3", {}, level.name, level.op && ` (${level.op})`),
      note(`Median ${whole(level.median)} cycles (dashed), p99 ${whole(level.p99)}; tallest bar ${whole(tallest)} samples`),
      element("div", {class: "histogram"}, level.latencies.map(({from, to, samples}) => element("i", {
        title: `${whole(samples)} samples from ${whole(from)} to ${whole(to - 1)} cycles`,
        style: `left:${place(from)}%;width:${place(to) - place(from)}%;height:${100 * samples / tallest}%`})),
      element("span", {class: "mark", style: `left:${place(level.median)}%`})),
      axis(ticks.map(cycles => [place(cycles), whole(cycles)])));
  })), note("Cycles, on a log scale."));
}

/** @type {(rows: Array<[any, string]>, columns: Array<[any, string]>, cells: Map<string, number>) => HTMLElement} */
function matrixTable(rows, columns, cells) {
  const hottest = largest([...cells.values()]) || 1;
  const cell = share => (share === undefined ? element("td", {}, "–")
    : element("td", {class: "share", style: heatStyle(share / hottest)}, percent(share)));
  return element("div", {class: "scroll", tabindex: 0}, element("table", {class: "matrix"},
    element("tr", {}, element("td", {}), columns.map(([, name]) => element("th", {scope: "col"}, name))),
    rows.map(([row, name]) => element("tr", {}, element("th", {scope: "row"}, name),
      columns.map(([column]) => cell(cells.get(`${row} ${column}`)))))));
}

/** @type {(event: Row) => HTMLElement} */
function nodePanel({nodes, cost}) {
  if (!nodes.some(row => row.data_node !== null)) {
    return panel("nodes", "Node to node", note("This needs the memory topology and physical addresses (record --phys-data)."));
  }
  const headings = (key, what) => [...new Set(nodes.map(row => row[key]))]
    .sort((one, other) => (one === null) - (other === null) || one - other)
    .map(node => [node, `${what} ${node === null ? "an unknown node" : `node ${node}`}`]);
  return panel("nodes", "Node to node", note(`Shares of the ${cost}.`),
    matrixTable(headings("node", "CPUs of"), headings("data_node", "Memory of"),
      new Map(nodes.map(row => [`${row.node} ${row.data_node}`, row.percent]))),
    cutNote(nodes.length, nodes.facts.total, "pairs", "hwlens report -s node,data_node"));
}

/** @type {(event: Row) => Content} */
const memoryView = event => [
  event.levels.length > 0 && panel("hierarchy", "Where accesses were served, nearest first",
    note(event.findings.filter(row => row.topic === "level").map(row => row.sentence).join(" ")),
    listTable("levels", event.levels, [{key: "name", heading: "Level", main: true}, {key: "op", heading: "Access"},
      {key: "percent", heading: "Share", number: true, show: row => [percent(row.percent), bar(row.percent, "long")]},
      {key: "samples", heading: "Samples", number: true}, {key: "median", heading: "Median cycles", number: true},
      {key: "p99", heading: "p99 cycles", number: true}])),
  latencyPanel(event.levels), nodePanel(event)];
