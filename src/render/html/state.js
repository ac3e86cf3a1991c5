// What is shown follows from the URL's fragment alone, so links, Back and reloading all agree.
/* global element */
/* exported setting, numberSetting, hashWith, hashOf, link, keepInUrl, onArrows */

/** @type {(key: string) => ?string} */
const setting = key => new URLSearchParams(location.hash.slice(1)).get(key);

/** @type {(key: string) => ?number} */
const numberSetting = key => (/^\d+$/.test(setting(key) || "") ? Number(setting(key)) : null);

/** @type {(changes: Row, base?: string) => string} Null removes a setting. */
function hashWith(changes, base = location.hash) {
  const settings = new URLSearchParams(base.slice(1));
  for (const [key, value] of Object.entries(changes)) {
    if (value === null) settings.delete(key);
    else settings.set(key, value);
  }
  return `#${settings}`;
}

/** @type {(settings: Row) => string} Another view of the same event. */
const hashOf = settings => hashWith({event: setting("event"), ...settings}, "");

/** @type {(hash: string, ...children: Content[]) => HTMLElement} */
const link = (hash, ...children) => element("a", {href: hash}, children);

/** @type {(changes: Row) => void} For changes too small to be a step of Back. */
const keepInUrl = changes => history.replaceState(history.state, "", hashWith(changes));

/** @type {(move: (right: number, down: number) => void) => (press: KeyboardEvent) => void} */
const onArrows = move => press => {
  const step = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1]}[press.key];
  if (!step || press.altKey || press.metaKey) return;
  press.preventDefault();
  move(step[0], step[1]);
};
