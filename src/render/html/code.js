// The functions, and for one of them its data, annotated source, instructions and callers.
/* global element, panel, note, words, prose, code, percent, whole, largest, link, hashOf, hashWith, setting */
/* global listTable, roveOverLinks, cutNote, COST_COLUMNS, heatStyle, objectHash, placeName, titleBlock */
/* exported codeView, functionView */

/** @type {(event: Row) => Content} */
const codeView = ({functions, cost}) => panel("code", `Code, by share of the ${cost}`,
  listTable("code", functions, [
    {key: "name", heading: "Function", main: true, show: row => link(hashOf({view: "code", id: row.id}), words(row.name))},
    ...COST_COLUMNS, {key: "file", heading: "Starts at", show: row => words(placeName(row))}, {key: "dso", heading: "In"}]),
  cutNote(functions.length, functions.facts.total, "functions", "hwlens report -s sym,dso --format csv"),
  functions.facts.unmapped_percent > 0 &&
    note(`${percent(functions.facts.unmapped_percent)} comes from code outside any known mapping.`));

/** @type {(row: Row, hottest: number, place: Content, isChosen: boolean, ...remarks: ?string[]) => HTMLElement} */
function listingRow(row, hottest, place, isChosen, ...remarks) {
  const level = row.level && (row.level_estimated ? `${row.level}, estimated` : row.level);
  const remark = [row.field, level, row.mean_latency && `${whole(row.mean_latency)} cycles`, ...remarks].filter(Boolean);
  return element("div", {class: isChosen ? "listed chosen" : "listed"},
    element("span", {class: "share", style: heatStyle((row.percent || 0) / (hottest || 1))},
      row.samples && percent(row.percent)),
    element("span", {class: "place"}, place), element("code", {}, words(row.text)),
    element("span", {class: "remark"}, words(remark.join(" · "))));
}

/** @type {(lines: Table, profile: Table) => HTMLElement} */
function sourcePanel(lines, profile) {
  if (lines.length === 0) return panel("source", "Source", note("This code has no line information; build it with -g."));
  const hottest = largest(lines.map(line => line.percent));
  const files = [...new Set(lines.map(line => line.file))];
  const notes = profile.facts.source_notes.filter(row => files.some(file => row.sentence.includes(file)));
  return panel("source", "Source", profile.facts.hides_source && note("The text was left out with --no-source."),
    notes.map(row => note("Note: ", prose(row.sentence))),
    roveOverLinks(element("div", {class: "listing"}, lines.map((line, at) => {
      const isChosen = setting("line") === placeName(line), previous = lines[at - 1] || {};
      const number = !line.samples ? String(line.line) : element("a",
        {href: hashWith({line: isChosen ? null : placeName(line)}), "aria-current": isChosen || null}, String(line.line));
      return [previous.file !== line.file ? element("h3", {}, words(line.file)) : previous.line + 1 < line.line && note("⋯"),
        listingRow(line, hottest, number, isChosen)];
    }))),
    lines.facts.left_out > 0 && note(`${whole(lines.facts.left_out)} cheaper lines are left out; `,
      code("hwlens annotate --full"), " shows all."));
}

/** @type {(instructions: Table, event: Row) => HTMLElement} */
function instructionsPanel(instructions, event) {
  const hottest = largest(instructions.map(row => row.percent));
  return panel("instructions", "Instructions",
    event.skidded && note("A sample of this event lies after the instruction that caused it."),
    instructions.every(row => !row.text) && note("The code is not here or cannot be decoded, so these are sampled addresses."),
    element("div", {class: "listing wide"}, instructions.map((row, at) => [
      row.index > (at > 0 ? instructions[at - 1].index + 1 : 0) && note("⋯"),
      listingRow(row, hottest, row.address, setting("line") === placeName(row), row.file && placeName(row),
        row.samples && row.inlined)])),
    cutNote(instructions.length, instructions.facts.count, "instructions", "hwlens annotate --full FUNCTION"));
}

/** @type {(chosen: Row, event: Row, profile: Table) => Content} */
function functionView(chosen, event, profile) {
  const [data, callers, [listing]] =
    ["data", "callers", "listings"].map(key => event.functions.facts[key].filter(row => row.function === chosen.id));
  return [titleBlock("Code", chosen.name, `${percent(chosen.percent)} of the ${event.cost} · ${whole(chosen.samples)} samples`,
    ` · in ${chosen.dso}`, chosen.file && ` · starts at ${placeName(chosen)}`),
  chosen.data_count > 0 && panel("used", "Data that it uses", listTable("used", data, [{
    key: "name", heading: "Object", main: true,
    show: row => (event.objects[row.object] ? link(objectHash(row.object), words(row.name)) : words(row.name))},
  ...COST_COLUMNS], 5), cutNote(data.length, chosen.data_count, "objects", "hwlens report -s sym,data --format csv")),
  listing ? [sourcePanel(listing.instructions.facts.source, profile), instructionsPanel(listing.instructions, event)]
    : panel("source", "Source",
      note("Only the costliest functions are listed here. Run ", code("hwlens annotate FUNCTION"), ".")),
  panel("callers", "Callers", event.has_callers ? [
    listTable("callers", callers, [{key: "callers", heading: "Called from", main: true}, ...COST_COLUMNS], 10),
    cutNote(callers.length, chosen.caller_count, "call paths", "hwlens report -s sym,callers --format csv")]
    : note("Record with -g to see callers."))];
}
