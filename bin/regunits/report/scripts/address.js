// The address holds the view and its settings, so that it can be shared and Back works.

import { element } from "report/dom.js";

export function setting(name) {
  return new URLSearchParams(location.hash.slice(1)).get(name) ?? "";
}

/** Changes settings of the present view, without a step in the history. "" removes one. */
export function remember(settings) {
  const present = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  history.replaceState(null, "", addressOf({ ...present, ...settings }));
}

export function addressOf(settings) {
  return `#${new URLSearchParams(Object.entries(settings).filter(([, value]) => value))}`;
}

export function go(settings) {
  location.hash = addressOf(settings);
}

/** A link to a card. */
export function link(view, id, label = id, more = {}) {
  return element("a", { href: addressOf({ view, id, ...more }), className: view }, label);
}
