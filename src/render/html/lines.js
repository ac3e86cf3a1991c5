// Each contended cache line, byte by byte.
/* global element, panel, absent, percent, sortableTable */
/* exported linePanel */

const BYTES_IN_A_ROW = 64;

function drawBytes(accesses, first, lineSize) {
  const end = Math.min(first + BYTES_IN_A_ROW, lineSize);
  const bytes = [];
  for (let offset = first; offset < end; offset++) {
    const users = accesses.filter(access => offset >= access.offset && offset < access.offset + (access.size || 1));
    const use = users.some(access => access.writers) ? "written" : users.length > 0 ? "read" : "unused";
    bytes.push(element("i", {class: use, title: [`byte ${offset}: ${use}`, ...users.map(access => access.field)].join(", ")}));
  }
  const here = accesses.filter(access => access.offset >= first && access.offset < end);
  const labels = here.map((access, at) => element("span", {
    class: "clipped", title: access.field,
    style: `grid-row:2;grid-column:${access.offset - first + 1}/${(here[at + 1] ? here[at + 1].offset : end) - first + 1}`,
  }, access.field, element("br", {}), access.writers || access.readers));
  return element("div", {class: "bytes"}, bytes, labels);
}

function linePanel(lines) {
  const title = "Contended cache lines";
  const {finding, line_size: lineSize, contended_lines: count} = lines.facts;
  if (lines.length === 0) {
    return absent("lines", title, count === null ? "the samples cannot tell" : "none was found");
  }
  const starts = Array.from({length: Math.ceil(lineSize / BYTES_IN_A_ROW)}, (_, row) => row * BYTES_IN_A_ROW);
  return panel("lines", title,
    element("p", {class: "muted"}, `${finding} Striped bytes are written, and solid ones only read.`),
    lines.flatMap(line => [
      element("h3", {}, `${line.verdict === "both" ? "false and true sharing" : line.verdict}: ${line.data}`),
      element("p", {class: "muted"}, `Line ${line.line}, ${percent(line.percent)}, evidence: ${line.evidence}`),
      ...starts.map(first => drawBytes(line.accesses, first, lineSize)),
      sortableTable(line.accesses, [["offset", "Offset"], ["field", "Field"], ["percent", "Share"],
        ["writers", "Writers"], ["readers", "Readers"], ["code", "Code"]]).node,
      element("p", {}, line.remedy),
    ]));
}
