// The pictures of memory: its levels, their latencies, address against time, and the nodes.
/* global element, panel, absent, percent, whole, largest */
/* exported hierarchyPanel, latencyPanel, heatPanel, nodePanel */

function whyNoLevels(event) {
  return {
    "time": "a timer measures no cache level or latency",
    "page-faults": "page faults have no cache level or latency",
    "code": "this event has no memory fields",
  }[event.measures] || "the CPU did not report any";
}

function hierarchyPanel(levels, event) {
  const title = "Memory hierarchy";
  if (levels.length === 0) return absent("hierarchy", title, whyNoLevels(event));
  const operations = [...new Set(levels.map(level => level.op))];
  return panel("hierarchy", title, operations.flatMap(op => {
    const tiers = levels.filter(level => level.op === op);
    return [element("h3", {}, op === "none" ? "Neither load nor store" : `Each ${op}, nearest level first`),
      ...tiers.map((level, at) => element("div", {class: /remote|CXL|PMEM|I\/O/.test(level.name) ? "tier far" : "tier"},
        element("div", {class: "box", style: `width:${50 + 50 * (at + 1) / tiers.length}%`}, level.name),
        element("div", {class: "bar", style: `width:${level.percent}%`}),
        element("div", {}, element("b", {}, percent(level.percent)), level.p50_latency === null ? "" :
          ` · ${whole(level.p50_latency)} cycles, p99 ${whole(level.p99_latency)}`)))];
  }));
}

function latencyPanel(rows, levels, event) {
  const title = "Latency";
  const timed = rows.filter(row => row.latency !== null);
  if (timed.length === 0) return absent("latency", title, whyNoLevels(event));
  const buckets = [];
  const longest = largest(timed.map(row => row.latency));
  for (let bound = Math.min(...timed.map(row => row.latency)); bound <= longest;
    bound += Math.max(1, 2 ** Math.floor(Math.log2(bound) - 1))) buckets.push(bound);

  const names = new Set([...levels.map(level => level.name), ...timed.map(row => row.level)]);
  return panel("latency", title, element("div", {class: "histograms"}, [...names].map(name => {
    const counts = new Map(timed.filter(row => row.level === name).map(row => [row.latency, row.samples]));
    if (counts.size === 0) return null;
    const tallest = largest([...counts.values()]);
    const describe = bound => `${whole(counts.get(bound) || 0)} samples from ${whole(bound)} cycles`;
    return element("div", {}, element("h3", {}, name),
      element("div", {class: "histogram", role: "img",
        "aria-label": buckets.filter(bound => counts.has(bound)).map(describe).join("; ")},
        buckets.map(bound => element("div", {title: describe(bound),
          style: `height:${100 * (counts.get(bound) || 0) / tallest}%`}))),
      element("div", {class: "axis"}, element("span", {}, whole(buckets[0])), element("span", {}, "cycles, log scale"),
        element("span", {}, whole(longest))));
  })));
}

// From dark blue to yellow: brighter is costlier, whatever colours the reader can see.
function heatColour(share) {
  const mix = (from, to) => Math.round(from + (to - from) * share);
  return `rgb(${mix(20, 255)},${mix(60, 230)},${mix(130, 60)})`;
}

function bandNames(bands) {
  const runs = [];
  for (const band of bands) {
    if (runs.length > 0 && runs[runs.length - 1].data === band.data) runs[runs.length - 1].count++;
    else runs.push({...band, count: 1});
  }
  return element("div", {class: "names", style: `grid-template-rows:${runs.map(run => `${run.count}fr`).join(" ")}`},
    runs.map(run => element("div", {class: "clipped", title: `${run.data} from ${run.start}`}, run.data)));
}

function heatPanel(cells, {bands, stretches, seconds}) {
  const title = "Address against time";
  if (cells.length === 0) return absent("heat", title, "no sample has both an address and a time");
  const hottest = largest(cells.map(cell => cell.weight));
  const canvas = element("canvas", {width: stretches, height: bands.length, tabindex: 0, role: "img",
    "aria-label": "Heat map of address against time. The arrow keys read its cells."});
  const context = canvas.getContext("2d");
  context.fillStyle = "#10141a";
  context.fillRect(0, 0, stretches, bands.length);
  for (const cell of cells) {
    context.fillStyle = heatColour(Math.sqrt(cell.weight / hottest));
    context.fillRect(cell.stretch, cell.band, 1, 1);
  }

  const readout = element("p", {class: "muted", "aria-live": "polite"},
    "Addresses rise downwards, with unused ones left out. Brighter is costlier.");
  let stretch = 0, band = 0;
  const read = (column, row) => {
    stretch = Math.max(0, Math.min(stretches - 1, Math.floor(column)));
    band = Math.max(0, Math.min(bands.length - 1, Math.floor(row)));
    const cell = cells.find(other => other.stretch === stretch && other.band === band);
    readout.textContent = `${(seconds * stretch / stretches).toFixed(3)} s, ${bands[band].start} to ` +
      `${bands[band].end}, mostly ${bands[band].data}: weight ${whole(cell ? cell.weight : 0)}`;
  };
  canvas.addEventListener("mousemove", move =>
    read(move.offsetX / canvas.clientWidth * stretches, move.offsetY / canvas.clientHeight * bands.length));
  canvas.addEventListener("keydown", press => {
    const step = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1]}[press.key];
    if (!step) return;
    press.preventDefault();
    read(stretch + step[0], band + step[1]);
  });
  return panel("heat", title,
    element("div", {class: "heat", style: `grid-template-rows:${Math.min(10 * bands.length + 40, 480)}px auto`},
      bandNames(bands), canvas, element("span", {}),
      element("div", {class: "axis"}, element("span", {}, "0 s"), element("span", {}, `${seconds.toFixed(3)} s`))),
    readout);
}

function nodePanel(rows) {
  const title = "Node to node";
  const known = rows.filter(row => row.node !== null && row.data_node !== null);
  if (known.length === 0) {
    return absent("nodes", title,
      "it needs the memory topology, and physical addresses from hardware sampling (record --phys-data)");
  }
  const sorted = key => [...new Set(known.map(row => row[key]))].sort((one, other) => one - other);
  const most = largest(known.map(row => row.percent));
  const cell = (node, memory) => {
    const row = known.find(other => other.node === node && other.data_node === memory);
    const colour = node === memory ? "--near" : "--far";
    return row ? element("td", {style: `background:color-mix(in srgb,var(${colour}) ${45 * row.percent / most}%,transparent)`},
      percent(row.percent)) : element("td", {class: "muted"}, "-");
  };
  return panel("nodes", title, element("table", {class: "matrix"},
    element("tr", {}, element("td", {}),
      sorted("data_node").map(memory => element("th", {scope: "col"}, `memory of node ${memory}`))),
    sorted("node").map(node => element("tr", {}, element("th", {scope: "row"}, `CPUs of node ${node}`),
      sorted("data_node").map(memory => cell(node, memory))))));
}
