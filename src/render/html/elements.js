// What every view is built from. Names reach the page as text nodes only, never as markup.
/* exported element, panel, note, words, code, prose, percent, whole, roughBytes, largest, bar, axis, unpack */
"use strict";

/** @typedef {Object<string, any>} Row */
/** @typedef {Row[] & {facts: Row}} Table */
/** @typedef {Node | string | null | false | Array<any>} Content */

/** @type {(tag: string, properties: Row, ...children: Content[]) => HTMLElement} */
function element(tag, properties, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== null) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

/** @type {(id: string, title: Content, ...children: Content[]) => HTMLElement} */
const panel = (id, title, ...children) => element("section", {id}, element("h2", {}, title), children);

/** @type {(...children: Content[]) => HTMLElement} */
const note = (...children) => element("p", {class: "note"}, children);

/**
 * A name that may wrap after its punctuation, and within a word only where that is very long.
 * @type {(text: ?string) => Content}
 */
const words = text =>
  ((text || "").match(/[^\s,/<(:]{1,28}(:\d{1,9}|[\s,/<(:]{0,4})|[^]/gu) || []).map(part => [part, element("wbr", {})]);

/** @type {(text: ?string) => HTMLElement} */
const code = text => element("code", {}, words(text));

/** @type {(text: ?string) => Content} A sentence, whose commands stand in backticks. */
const prose = text => (text || "").split(/`([^`]*)`/).map((part, at) => (at % 2 ? code(part) : words(part)));

/** @type {(value: number) => string} */
const percent = value => (value > 0 && value < 0.05 ? "<0.1%" : `${value.toFixed(1)}%`);

/** @type {(value: number) => string} */
const whole = value => Math.round(value).toLocaleString("en");

/** @type {(bytes: number, digits?: number) => string} */
function roughBytes(bytes, digits = 3) {
  const unit = Math.min(4, Math.floor(Math.log2(bytes) / 10));
  return `${Number((bytes / 1024 ** unit).toPrecision(digits))} ${["B", "KiB", "MiB", "GiB", "TiB"][unit]}`;
}

/** @type {(values: number[]) => number} */
const largest = values => values.reduce((most, value) => Math.max(most, value), 0);

/** @type {(width: number, kind?: string) => HTMLElement} */
const bar = (width, kind = "") => element("span", {class: `bar ${kind}`}, element("i", {style: `width:${width}%`}));

/** @type {(ticks: Array<[number, string]>) => HTMLElement} Each tick is a place in percent, and a label. */
const axis = ticks => element("div", {class: "axis"},
  ticks.map(([left, label]) => element("span", {style: `left:${left}%`}, label)));

/** @type {(value: any, texts: string[]) => any} A table becomes an array of objects; see packing.h. */
function unpack(value, texts) {
  if (typeof value === "string") return texts[value];
  if (!Array.isArray(value)) return value;
  const [columns, ...facts] = texts[value[0]].split(";");
  const named = (keys, values) => Object.fromEntries(keys.map((key, at) => [key, unpack(values[at], texts)]));
  const keys = columns.split(",");
  return Object.assign(value[1].map(row => named(keys, row)), {facts: named(facts, value.slice(2))});
}
