// Two recordings: what each name cost before and after, beside the noise of sampling.
/* global element, panel, note, words, percent, largest, bar, listTable, cutNote, notesPanel */
/* exported comparisonView */

const KIND_NAMES = {level: "Level", data: "Data", field: "Field", sym: "Function", type: "Type", srcline: "Source line"};

/** @type {(value: number, sign?: string) => string} */
const amount = (value, sign = "auto") =>
  value.toLocaleString("en", {maximumFractionDigits: Math.abs(value) < 100 ? 1 : 0, signDisplay: sign});

/** @type {(change: number, noise: ?number, isNoise: boolean) => HTMLElement} */
const changeText = (change, noise, isNoise) => element("span", {class: isNoise ? "note" : change > 0 ? "worse" : "better"},
  amount(change, "exceptZero"), noise !== null && ` ± ${amount(noise)}`);

/** @type {(before: number, after: number, most: number) => Content} */
const pairedBars = (before, after, most) => [bar(100 * before / most, "long before"), bar(100 * after / most, "long")];

/** @type {(kind: string, rows: Row[]) => HTMLElement} */
function kindPanel(kind, rows) {
  const unit = rows[0].absolute_unit, [before, after] = unit ? ["absolute_before", "absolute_after"] : ["before", "after"];
  const most = largest(rows.flatMap(row => [row[before], row[after]])) || 1;
  return panel(`by-${kind}`, KIND_NAMES[kind] || kind, listTable(kind, rows, [
    {key: "name", heading: "Name", main: true,
      show: row => [words(row.name), row.note && row.note !== "within noise" && note(row.note),
        element("div", {class: "paired"}, pairedBars(row[before], row[after], most))]},
    {key: "absolute_before", heading: `Before, ${unit}`, number: true, show: row => amount(row.absolute_before)},
    {key: "absolute_after", heading: `After, ${unit}`, number: true, show: row => amount(row.absolute_after)},
    {key: "absolute_change", heading: `Change, ${unit}`, number: true,
      show: row => changeText(row.absolute_change, row.absolute_noise, row.absolute_within_noise)},
    {key: "before", heading: "Share before", number: true, show: row => percent(row.before)},
    {key: "after", heading: "After", number: true, show: row => percent(row.after)},
    {key: "change", heading: "Points", number: true, show: row => changeText(row.change, row.noise, row.within_noise)}], 10));
}

/** @type {(event: Row, comparison: Table) => Content} */
function comparisonView(event, comparison) {
  const rows = comparison.filter(row => row.event === event.name);
  const total = comparison.facts.totals.find(row => row.event === event.name);
  const card = (title, ...content) => element("div", {class: "step"}, element("span", {class: "kicker"}, title), content);
  return [total && element("div", {id: "path"},
    card("Before, estimated", element("strong", {}, `${amount(total.before)} ${total.unit}`),
      words(comparison.facts.file_before)),
    card("After, estimated", element("strong", {}, `${amount(total.after)} ${total.unit}`),
      words(comparison.facts.file_after)),
    card("Change", element("strong", {}, changeText(total.change, total.noise, total.within_noise), ` ${total.unit}`),
      total.within_noise ? "within noise" : "beyond noise")),
  note("Grey bars are before, and blue ones after. ± is three standard errors of sampling; a grey change lies within that."),
  [...new Set(rows.map(row => row.kind))].sort().map(kind => kindPanel(kind, rows.filter(row => row.kind === kind))),
  cutNote(comparison.length, comparison.facts.total, "rows", "hwlens diff --format csv"), notesPanel(comparison.facts.notes)];
}
