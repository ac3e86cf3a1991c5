// Address against time, with a cursor that the pointer or the arrow keys move.
/* global element, panel, note, largest, axis, numberSetting, keepInUrl, onArrows */
/* exported heatView */

const BANDS_FOR_A_LABEL = 4;

/** @type {(share: number) => string} From dark blue to yellow: brighter is costlier, whatever colours one can see. */
function heatColour(share) {
  const mix = (from, to) => Math.round(from + (to - from) * share);
  return `rgb(${mix(20, 255)},${mix(60, 230)},${mix(130, 60)})`;
}

/** @type {(value: number) => string} */
const finePercent = value => `${Number(value.toPrecision(2))}%`;

/** @type {(event: Row, profile: Table) => HTMLElement} */
function heatView({heat: cells, cost}, {facts: {bands}}) {
  const title = "Address against time", {intervals, seconds} = bands.facts;
  if (!cells) return panel("heat", title, note("Only a recording's first 8 events get this map. Choose one with --event."));
  const hottest = largest(cells.map(cell => cell.percent));
  const canvas = element("canvas", {width: intervals, height: bands.length});
  const context = canvas.getContext("2d");
  for (const cell of cells) {
    context.fillStyle = heatColour(Math.sqrt(cell.percent / hottest));
    context.fillRect(cell.interval, cell.band, 1, 1);
  }
  const time = share => `${Number((seconds * share).toPrecision(3))} s`;
  const cursor = element("i", {class: "cursor"}), readout = element("p", {class: "readout", role: "status"});
  let interval = 0, band = 0;
  function read(column, row) {
    interval = Math.max(0, Math.min(intervals - 1, Math.floor(column)));
    band = Math.max(0, Math.min(bands.length - 1, Math.floor(row)));
    const cell = cells.find(other => other.interval === interval && other.band === band), {start, end, data} = bands[band];
    cursor.style.cssText = `left:${100 * interval / intervals}%;top:${100 * band / bands.length}%;` +
      `width:${100 / intervals}%;height:${100 / bands.length}%`;
    readout.textContent = `${finePercent(cell ? cell.percent : 0)} of the ${cost} at ${time(interval / intervals)}, ` +
      `from ${start} to ${end}${data ? `, mostly ${data}` : ""}`;
  }
  read(numberSetting("interval"), numberSetting("band"));
  const step = bands.length > 2 * BANDS_FOR_A_LABEL ? BANDS_FOR_A_LABEL : 1;
  const labels = bands.filter((_, at) => at % step === 0).map((row, at) => element("div",
    {style: `top:${100 * at * step / bands.length}%`}, element("code", {}, row.start), element("span", {}, row.data)));
  return panel("heat", title, note("Addresses rise downwards, and unused ones are left out. The arrow keys move the cursor."),
    element("div", {class: "heat"}, element("div", {class: "names"}, labels),
      element("div", {class: "map", tabindex: 0, role: "application", "aria-label": title,
        onpointermove: move =>
          read(move.offsetX / canvas.clientWidth * intervals, move.offsetY / canvas.clientHeight * bands.length),
        onkeydown: onArrows((right, down) => {
          read(interval + right, band + down);
          keepInUrl({interval, band});
        })}, canvas, cursor),
      element("span", {}), axis([0, 0.5, 1].map(share => [100 * share, time(share)]))), readout,
    element("div", {class: "scale"}, note(`A cell's share of the ${cost}; black is none`),
      element("div", {style: `height:12px;background:linear-gradient(90deg,${heatColour(0)},${heatColour(1)})`}),
      axis([0, 0.5, 1].map(share => [100 * share, finePercent(hottest * share ** 2)]))));
}
