// The flame graph: callers above their callees, as wide as their cost. Choosing one zooms in.
/* global element, panel, absent, percent, largest */
/* exported flamePanel */

const FRAME_HEIGHT = 19;
const FRAME_COLOURS = ["#f5c56b", "#f0b457", "#f7d488", "#a9d6f2"];

function callTree(rows) {
  const root = {name: "all", percent: 100, children: []};
  const nodes = new Map([[null, root]]);
  for (const row of rows) {
    const node = {...row, children: [], caller: nodes.get(row.parent)};
    nodes.set(row.node, node);
    if (node.caller) node.caller.children.push(node);
  }
  return root;
}

function flamePanel(rows) {
  const title = "Flame graph, by cost";
  if (rows.length === 0) return absent("flame", title, "there are no call chains (record -g)");
  const graph = element("div", {class: "flame"});

  function zoom(chosen, takesFocus) {
    const frames = [];
    for (let caller = chosen.caller; caller; caller = caller.caller) frames.unshift({node: caller, left: 0, width: 100});
    frames.forEach((frame, depth) => Object.assign(frame, {depth}));
    const first = frames.push({node: chosen, left: 0, width: 100, depth: frames.length}) - 1;
    for (let at = first; at < frames.length; at++) {
      let left = frames[at].left;
      for (const node of frames[at].node.children) {
        const width = 100 * node.percent / chosen.percent;
        frames.push({node, left, width, depth: frames[at].depth + 1});
        left += width;
      }
    }
    graph.style.height = `${(largest(frames.map(frame => frame.depth)) + 1) * FRAME_HEIGHT}px`;
    graph.replaceChildren(...frames.map(({node, left, width, depth}) => element("button", {
      class: "clipped", title: `${node.name}: ${percent(node.percent)}`, tabindex: width < 2 ? -1 : 0,
      style: `left:${left}%;width:${width}%;top:${depth * FRAME_HEIGHT}px;${width < 1 ? "padding:0;border:0;" : ""}` +
        `background:${FRAME_COLOURS[depth < 2 ? 3 : node.name.length % 3]}`,
      onclick: () => zoom(node, true),
    }, node.name)));
    if (takesFocus) graph.children[first].focus();
  }

  zoom(callTree(rows), false);
  return panel("flame", title, graph);
}
