// The first screen: the verdict, the way from the costliest object to its line, and what to try.
/* global element, panel, note, words, prose, code, percent, link, hashOf, listTable, cutNote */
/* global objectColumns, objectHash, lineHash, whereOf, footprintWords, layoutPicture */
/* exported summaryView, adviceList, notesPanel */

const PART_NAMES = {memory: "Misses the caches", contended: "Contended lines", faults: "Page faults", cached: "Cached data",
  computing: "Computing", kernel: "Kernel", tracker: "Heap tracker", unknown: "Origin not known"};
const SUMMARY_OBJECTS = 5;

/** @type {(event: Row, ...topics: string[]) => string[]} */
const sentencesOn = (event, ...topics) => event.findings.filter(row => topics.includes(row.topic)).map(row => row.sentence);

/** @type {(event: Row) => Content} */
function verdictPanel(event) {
  const [sentence] = sentencesOn(event, "verdict");
  if (!sentence) return null;
  const [, opening, rest] = sentence.match(/^(The [^:.]*): ([^]+)/) || [null, "Verdict", sentence];
  return panel("verdict", opening, element("p", {}, rest[0].toUpperCase(), prose(rest.slice(1))),
    element("div", {class: "stack"}, event.verdict.map(row => element("i", {class: row.part, style: `flex:${row.percent}`}))),
    element("div", {class: "legend"}, event.verdict.map(row =>
      element("span", {}, element("i", {class: row.part}), `${PART_NAMES[row.part]} ${percent(row.percent)}`))));
}

/** @type {(event: Row, object: Row, field: ?Row) => HTMLElement} */
function pathCards(event, object, field) {
  const stepCard = (title, row, hash, name, ...rest) => element("a", {class: "step", href: hash},
    element("span", {class: "kicker"}, title),
    element("strong", {}, percent(row.percent), element("small", {}, ` of the ${event.cost}`)),
    element("b", {}, words(name)), rest);
  const line = field && event.objects.facts.lines.find(row => row.object === object.id && row.field === field.id);
  return element("div", {id: "path"},
    stepCard(object.id > 0 ? "Costliest named object" : "Costliest object", object, objectHash(object.id), object.name,
      footprintWords(object) && note(footprintWords(object))),
    field && field.name && stepCard("Its field", field, objectHash(object.id, field.id), field.name),
    line && stepCard(line.file ? "The line that uses it" : "The code that uses it", line, lineHash(line),
      whereOf(line), (line.source || line.instruction) && code(line.source || line.instruction)));
}

/** @type {(items: Row[], event: Row) => HTMLElement} */
const adviceList = (items, event) => element("ol", {class: "advice"}, items.map(item => element("li", {},
  element("div", {}, element("span", {class: "badge"}, item.kind), " ",
    item.object === null ? words(item.name) : link(objectHash(item.object), words(item.name)),
    item.name && item.percent !== null && element("span", {class: "note"}, ` ${percent(item.percent)} of the ${event.cost}`)),
  element("p", {}, prose(item.sentence)))));

/** @type {(notes: Table) => Content} */
const notesPanel = notes => notes.length > 0 && element("details", {id: "notes"},
  element("summary", {}, `${notes.facts.total} ${notes.facts.total === 1 ? "note" : "notes"} on how far to trust this`),
  element("ul", {}, notes.map(row => element("li", {}, prose(row.sentence)))),
  cutNote(notes.length, notes.facts.total, "notes", "hwlens report"));

/** @type {(event: Row, profile: Table) => Content} */
function summaryView(event, profile) {
  const object = event.objects[event.objects.facts.leading];
  const field = object && event.objects.facts.fields.find(row => row.object === object.id);
  const layout = field && event.layouts[field.layout];
  const advised = profile.find(other => other.advice.length > 0);
  return [verdictPanel(event), object && pathCards(event, object, field),
    event.objects.length > 0 && panel("advice", "What to try", advised === event ? adviceList(event.advice, event)
      : note(advised ? `The advice rests on the event ${advised.name}.` : "These samples support no advice.")),
    layout && panel("layout", ["Layout of ", code(layout.name)], layoutPicture(layout, event, profile)),
    event.objects.length > 0 && panel("top", "Costliest data",
      listTable("top", event.objects.slice(0, SUMMARY_OBJECTS), objectColumns()),
      element("p", {}, link(hashOf({view: "data"}), "All data"))),
    panel("findings", "Findings", element("ul", {},
      sentencesOn(event, "code", "level", "sharing", "basis").map(sentence => element("li", {}, prose(sentence)))),
    cutNote(profile.length, profile.facts.total, "events", "hwlens report")),
    notesPanel(profile.facts.notes)];
}
