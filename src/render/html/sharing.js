// The contended cache lines, byte by byte, and the threads that contend for them.
/* global element, panel, note, words, prose, percent, whole, largest, link, hashOf */
/* global listTable, cutNote, SHARE_COLUMN, cacheLines, heatLegend, matrixTable, titleBlock */
/* exported sharingView, contendedLineView */

/** @type {(line: Row) => string} */
const verdictOf = line => (line.verdict === "both" ? "false and true sharing" : line.verdict);

/** @type {(facts: Row) => Content} */
function threadPanel({matrix, threads_left_out: leftOut}) {
  const threads = [...new Map(matrix.map(cell => [cell.tid, `${cell.comm}/${cell.tid}`]))];
  return threads.length > 0 && panel("threads", "Who shares with whom",
    note("The share of the recording that a row's thread spent on lines that it contends for with a column's.",
      leftOut > 0 && ` ${whole(leftOut)} cheaper threads are left out.`),
    matrixTable(threads, threads.map(([tid]) => [tid, String(tid)]),
      new Map(matrix.map(cell => [`${cell.tid} ${cell.other_tid}`, cell.percent]))));
}

/** @type {(event: Row, profile: Table) => Content} */
const sharingView = (event, {facts: {sharing}}) => [
  panel("lines", "Contended cache lines", element("p", {}, prose(sharing.facts.finding)),
    listTable("lines", sharing.map((line, id) => ({...line, id})), [
      {key: "data", heading: "Data", main: true, show: row => link(hashOf({view: "sharing", id: row.id}), words(row.data))},
      SHARE_COLUMN, {key: "verdict", heading: "Verdict", show: verdictOf}, {key: "line", heading: "Line"},
      {key: "pid", heading: "Process", number: true, show: row => String(row.pid)}, {key: "evidence", heading: "Evidence"}], 12),
    cutNote(sharing.length, sharing.facts.total, "lines", "hwlens sharing --format csv")),
  threadPanel(sharing.facts)];

/** @type {(line: Row, event: Row, profile: Table) => Content} */
function contendedLineView(line, event, profile) {
  const size = profile.facts.sharing.facts.line_size, hottest = largest(line.accesses.map(row => row.percent));
  const pieces = line.accesses.map(row => ({offset: row.offset, size: Math.min(row.size || 1, size - row.offset),
    name: row.field || "", percent: row.percent, mark: row.writers ? "written" : "read", title: `${row.offset}: ${row.field}`}));
  return [titleBlock("Sharing", line.data, `${verdictOf(line)} · ${percent(line.percent)} of the recording · line ${line.line}`,
    line.pid !== null && ` · process ${line.pid}`, ` · evidence: ${line.evidence}`, line.note && ` · ${line.note}`),
  panel("advice", "What to try", element("p", {}, prose(line.remedy))),
  panel("line", "Who uses which bytes", cacheLines(pieces, size, size, hottest),
    heatLegend(hottest, "of this line's cost. A striped edge marks bytes that are written, a blue one those only read."),
    listTable("offsets", line.accesses, [{key: "field", heading: "Field", main: true},
      {key: "offset", heading: "Offset", number: true}, SHARE_COLUMN, {key: "writers", heading: "Writers"},
      {key: "readers", heading: "Readers"}, {key: "code", heading: "Code"}]))];
}
