// Bytes laid out on cache lines: for the layout of a type, and for a contended line.
/* global element, note, percent */
/* exported cacheLines, heatLegend, heatStyle, NARROW */

/** @typedef {{offset: number, size: number, name: string, percent: number, mark: string, title: string}} Piece */

const NARROW = matchMedia("(max-width: 700px)");

/** @type {(share: number) => string} From 0 to 1. */
const heatStyle = share => `--heat:${Math.round(100 * share)}%`;

/** @type {(hottest: number, ...rest: Content[]) => HTMLElement} */
const heatLegend = (hottest, ...rest) => note("0% ", element("span", {class: "ramp"}), ` ${percent(hottest)} `, rest);

/** @type {(pieces: Piece[], first: number, width: number, end: number, hottest: number) => HTMLElement} */
function byteRow(pieces, first, width, end, hottest) {
  const span = (from, to) => `grid-column:${Math.max(from - first, 0) + 1}/${Math.min(to - first, width) + 1}`;
  const here = pieces.filter(piece => piece.size > 0 && piece.offset < first + width && piece.offset + piece.size > first);
  return element("div", {class: "byte-row"}, element("span", {class: "offset"}, String(first)),
    element("div", {class: "bytes", style: `--bytes:${width}`},
      here.map(piece => element("div", {class: `piece ${piece.mark}`, title: piece.title,
        style: `${span(piece.offset, piece.offset + piece.size)};${heatStyle(piece.percent / (hottest || 1))}`},
      element("b", {}, piece.name), piece.percent > 0 && element("span", {}, percent(piece.percent)))),
      end < first + width && element("div", {class: "outside", style: span(end, first + width)})));
}

/** @type {(pieces: Piece[], end: number, lineSize: number, hottest: number) => HTMLElement} */
function cacheLines(pieces, end, lineSize, hottest) {
  const width = Math.min(lineSize, NARROW.matches ? 16 : 64);
  const edges = pieces.flatMap(piece => [piece.offset, piece.offset + Math.max(piece.size - 1, 0)]);
  const numbers = [...new Set([0, Math.max(end - 1, 0), ...edges].map(offset => Math.floor(offset / lineSize)))];
  return element("div", {class: "cache-lines"}, numbers.sort((one, other) => one - other).map((number, at) => {
    const starts = Array.from({length: lineSize / width}, (_, row) => number * lineSize + row * width);
    const skipped = at > 0 ? number - numbers[at - 1] - 1 : 0;
    return [skipped > 0 && note(`⋯ ${skipped} more ${skipped === 1 ? "line" : "lines"} of the same`),
      element("div", {class: "cache-line"},
        starts.filter(first => first < end).map(first => byteRow(pieces, first, width, end, hottest)))];
  }));
}
