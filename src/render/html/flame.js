// The flame graph: callers above their callees, as wide as their cost. Choosing one zooms in.
/* global element, panel, note, percent, largest, cutNote, numberSetting, hashWith, onArrows */
/* exported flameView */

const FRAME_HEIGHT = 22;

/** @type {(rows: Table) => Map<?number, Row>} */
function callTree(rows) {
  const nodes = new Map([[null, {id: null, name: "all", percent: 100, children: []}]]);
  for (const row of rows) {
    const node = {...row, children: [], caller: nodes.get(row.parent)};
    nodes.set(row.id, node);
    node.caller.children.push(node);
  }
  return nodes;
}

/** @type {(chosen: Row) => Row[]} Its callers, itself and what it calls: each level from left to right. */
function placeFrames(chosen) {
  const frames = [];
  for (let node = chosen; node; node = node.caller) frames.unshift({node, left: 0, width: 100});
  frames.forEach((frame, depth) => Object.assign(frame, {depth}));
  for (let at = frames.length - 1; at < frames.length; at++) {
    let left = frames[at].left;
    for (const node of frames[at].node.children) {
      const width = 100 * node.percent / chosen.percent;
      frames.push({node, left, width, depth: frames[at].depth + 1});
      left += width;
    }
  }
  return frames;
}

/** @type {(event: Row) => HTMLElement} */
function flameView({flame, cost}) {
  const nodes = callTree(flame), chosen = nodes.get(numberSetting("frame")) || nodes.get(null), frames = placeFrames(chosen);
  const readout = element("p", {class: "readout", role: "status"});
  const describe = ({node}) => () => readout.replaceChildren(`${node.name}: ${percent(node.percent)} of the ${cost}`);
  const neighbour = (frame, right, down) => (right ? frames[frames.indexOf(frame) + right]
    : frames.find(other => (down > 0 ? other.node.caller === frame.node : other.node === frame.node.caller)));
  for (const frame of frames) {
    const {node, left, width, depth} = frame;
    frame.link = element("a", {href: hashWith({frame: node.id}), tabindex: node === chosen ? 0 : -1,
      "aria-current": node === chosen || null, class: `shade${node.name.length % 3}`,
      style: `left:${left}%;width:${width}%;top:${depth * FRAME_HEIGHT}px`,
      onfocus: describe(frame), onpointerenter: describe(frame),
      onkeydown: onArrows((right, down) => (neighbour(frame, right, down) || frame).link.focus())}, node.name);
  }
  describe({node: chosen})();
  return panel("flame", "Flame graph", note("Callers lie above their callees. Arrows move, Enter zooms in, and Escape out."),
    readout, element("div", {class: "flame",
      style: `height:${(largest(frames.map(frame => frame.depth)) + 1) * FRAME_HEIGHT}px`},
      frames.map(frame => frame.link)),
    cutNote(flame.length, flame.facts.total, "frames", "hwlens export --format folded"));
}
