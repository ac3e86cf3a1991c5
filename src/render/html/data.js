// The objects, and for one of them its fields, layout, lines and callers.
/* global element, panel, note, words, prose, code, percent, whole, roughBytes, largest, link, hashOf, hashWith, numberSetting */
/* global listTable, cutNote, COST_COLUMNS, SHARE_COLUMN, cacheLines, heatLegend, adviceList, footprintPanel, titleBlock */
/* exported dataView, objectView, objectColumns, objectHash, lineHash, placeName, whereOf, footprintWords, layoutPicture */

/** @type {(id: number, field?: ?number) => string} */
const objectHash = (id, field = null) => hashOf({view: "data", id, field});
/** @type {(row: Row) => string} */
const placeName = row => `${row.file}:${row.line}`;
/** @type {(row: Row) => string} */
const whereOf = row => (row.file ? `${placeName(row)} in ${row.function_name}` : `${row.function_name} in ${row.dso}`);
/** @type {(row: Row) => string} */
const lineHash = row => hashOf({view: "code", id: row.function, line: row.file && placeName(row)});

/** @type {(object: Row) => string} */
function footprintWords({footprint, fits, pattern}) {
  const parts = [footprint && `${roughBytes(footprint, 2)} in use`,
    fits && (fits === "memory" ? "beyond the caches" : `fits ${fits}`), pattern].filter(Boolean);
  return parts.length > 0 ? `Estimated: ${parts.join(", ")}` : "";
}

/** @type {() => Column[]} */
const objectColumns = () => [
  {key: "name", heading: "Object", main: true, show: row => link(objectHash(row.id), words(row.name))}, ...COST_COLUMNS,
  {key: "footprint", heading: "Est. footprint", number: true, show: row => roughBytes(row.footprint, 2)},
  {key: "fits", heading: "Est. fit"}, {key: "pattern", heading: "Est. pattern"}];

/** @type {(event: Row, profile: Table) => Content} */
const dataView = (event, profile) => [
  panel("data", `Data, by share of the ${event.cost}`, listTable("data", event.objects, objectColumns()),
    cutNote(event.objects.length, event.objects.facts.total, "objects", "hwlens report -s data --format csv")),
  footprintPanel(event.objects, profile.facts.caches)];

/** @type {(member: Row) => string} */
const useOf = member => [member.read && "read", member.written && "written"].filter(Boolean).join(" and ");

/** @type {(members: Row[], key: string, start: number) => Piece[]} */
const piecesOf = (members, key, start) => members.map(member => ({
  offset: start + member[key], size: member.size, name: member.name, percent: member.percent,
  mark: member.written ? "written" : member.read ? "read" : "",
  title: `${member.type} ${member.name}: ${member.size} bytes at ${member[key]}, ${percent(member.percent)} ${useOf(member)}`}));

/** @type {(layout: Row, event: Row, profile: Table) => Content} */
function layoutPicture(layout, event, profile) {
  const {members, first_start: start, start_step: step, proposals: [best]} = layout;
  const lineSize = profile.facts.line_size, hottest = largest(members.map(member => member.percent));
  const draw = (chosen, key, size, from = start) =>
    cacheLines(piecesOf(chosen.filter(member => member[key] !== null), key, from), from + size, lineSize, hottest);
  const heading = (title, size, lines) => element("h3", {}, `${title}: ${whole(size)} bytes`,
    lines ? `, an estimated ${lines.toFixed(1)} lines for each visit` : "");
  // The parts of a split are new arrays, so where the old objects started says nothing of them.
  const after = ({kind, size, cold_size: coldSize, lines_after: lines}) => (kind === "split"
    ? [heading("After the split, the hot part", size, lines),
      draw(members.filter(member => !member.cold), "split_offset", size, 0),
      heading("The cold part, in a second array", coldSize),
      draw(members.filter(member => member.cold), "split_offset", coldSize, 0)]
    : [heading("After reordering", size, lines), draw(members, "new_offset", size)]);
  return [element("p", {}, words(layout.finding)),
    heading(best ? "Before" : "Now", layout.size, best && best.lines_before), draw(members, "offset", layout.size),
    layout.proposals.map(after),
    heatLegend(hottest, `of the ${event.cost}, in all objects of this type. Each box is a ${lineSize}-byte line. A blue edge `,
      "marks what hot code reads, a striped one what it writes; hatched bytes hold no field of this object. ",
      `Objects ${layout.knows_starts ? "start" : "may start"} ${start} bytes into a line`,
      step < lineSize ? `, plus any multiple of ${step}.` : "."),
    cutNote(members.length, members.facts.total, "fields", "hwlens layout")];
}

/** @type {(layout: Row, event: Row, profile: Table) => Content} */
const layoutPanel = (layout, event, profile) => panel("layout", ["Layout of ", code(layout.name)],
  layoutPicture(layout, event, profile),
  layout.proposals.map(proposal => element("details", {}, element("summary", {}, `The declaration to paste: ${proposal.kind}`),
    element("p", {}, prose(proposal.sentence)),
    element("pre", {tabindex: 0}, proposal.declaration.map(line => line.text).join("\n")),
    cutNote(proposal.declaration.length, proposal.declaration.facts.total, "lines", "hwlens layout"))),
  layout.caution && note(layout.caution),
  element("details", {}, element("summary", {}, "The fields as a table"), listTable("members", layout.members, [
    {key: "name", heading: "Field", main: true}, {key: "type", heading: "Type"}, SHARE_COLUMN,
    {key: "offset", heading: "Offset", number: true}, {key: "size", heading: "Size", number: true},
    {key: "new_offset", heading: "Proposed", number: true}, {key: "read", heading: "Hot code", show: useOf}])));

/** @type {(event: Row) => Column[]} */
const codeColumns = event => [
  {key: "function_name", heading: "Where", main: true, show: row => {
    const name = words(whereOf(row));
    return [event.functions[row.function] ? link(lineHash(row), name) : name, row.source && element("div", {}, code(row.source))];
  }}, ...COST_COLUMNS, {key: "field_name", heading: "Field"}, {key: "callers", heading: "Called from"},
  {key: "instruction", heading: "Costliest instruction", show: row => code(row.instruction)}];

/** @type {(object: Row, fields: Row[], chosen: ?Row) => Content} */
const fieldsPanel = (object, fields, chosen) => fields.some(row => row.name) && panel("fields", "Fields",
  listTable("fields", fields, [{key: "name", heading: "Field", main: true, show: row => element("a",
    {href: hashWith({field: row === chosen ? null : row.id}), "aria-current": row === chosen || null},
    words(row.name || "[no field known]"))}, ...COST_COLUMNS], 10),
  cutNote(fields.length, object.field_count, "fields", "hwlens report -s data,field --format csv"));

/** @type {(object: Row, event: Row, profile: Table) => Content} */
function objectView(object, event, profile) {
  const own = key => event.objects.facts[key].filter(row => row.object === object.id);
  const fields = own("fields"), chosen = fields[numberSetting("field")];
  const [lines, callers] = ["lines", "callers"].map(key => own(key).filter(row => !chosen || row.field === chosen.id));
  const layout = (chosen ? [chosen] : fields).map(row => event.layouts[row.layout]).find(Boolean);
  const advice = event.advice.filter(item => item.object === object.id);
  const only = chosen && note("Only for ", code(chosen.name || "[no field known]"), ". ",
    link(hashWith({field: null}), "Show all fields"));
  return [titleBlock("Data", object.name, `${percent(object.percent)} of the ${event.cost} · ${whole(object.samples)} samples`,
    footprintWords(object) && ` · ${footprintWords(object)}`, object.evidence && ` · type from: ${object.evidence}`,
    object.note && ` · ${object.note}`),
  advice.length > 0 && panel("advice", "What to try", adviceList(advice, event)),
  fieldsPanel(object, fields, chosen), layout && layoutPanel(layout, event, profile),
  panel("uses", "Lines that use it", only, listTable("uses", lines, codeColumns(event), 10),
    cutNote(lines.length, (chosen || object).line_count, "lines", "hwlens report -s data,field,srcline --format csv"),
    object.unmapped_percent > 0 && note(`${percent(object.unmapped_percent)} comes from code outside any known mapping.`)),
  panel("callers", "Their callers", event.has_callers ? [only, listTable("callers", callers, codeColumns(event), 10),
    cutNote(callers.length, (chosen || object).caller_count, "call paths", "hwlens report -s data,callers --format csv")]
    : note("Record with -g to see callers."))];
}
