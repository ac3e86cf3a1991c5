// What every panel is built from. Names reach the page as text nodes only, never as markup.
/* exported element, panel, absent, percent, whole, unpack, largest */
"use strict";

function element(tag, properties, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat().filter(child => child !== null));
  return node;
}

function panel(id, title, ...children) {
  return element("section", {id}, element("h2", {}, title), ...children);
}

function absent(id, title, reason) {
  return element("p", {id, class: "absent"}, `${title}: left out, because ${reason}.`);
}

function percent(value) {
  return `${value.toFixed(1)}%`;
}

function whole(value) {
  return value === null ? "" : Math.round(value).toLocaleString("en");
}

function largest(values) {
  return values.reduce((most, value) => Math.max(most, value), 0);
}

// A table arrives as columns and rows of values. It becomes an array of objects, with its facts.
function unpack(value) {
  if (value === null || typeof value !== "object") return value;
  const {columns, rows, ...facts} = value;
  const objects = rows.map(row => Object.fromEntries(columns.map((key, at) => [key, unpack(row[at])])));
  objects.facts = Object.fromEntries(Object.entries(facts).map(([key, fact]) => [key, unpack(fact)]));
  return objects;
}
