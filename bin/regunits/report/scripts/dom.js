// Making elements. Text is only ever set as text, so a user's name cannot become markup.

/** Children that are null, false or "" are left out. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter(Boolean));
  return made;
}

export function button(label, onclick, title = "") {
  return element("button", { type: "button", onclick, title }, label);
}

/** `onchange` gets the number of the label chosen. */
export function menu(name, labels, chosen, onchange) {
  const options = labels.map((label, i) => element("option", { selected: i === chosen }, label));
  const made = element("select", { ariaLabel: name }, options);
  made.onchange = () => onchange(made.selectedIndex);
  return made;
}

export function note(...children) {
  return element("p", { className: "note" }, ...children);
}

export function joined(items, separator) {
  return items.filter(Boolean).flatMap((item, i) => (i ? [separator, item] : [item]));
}

export function download(name, href) {
  element("a", { download: name.replace(/[^\w.-]+/g, "_"), href }).click();
}

const cleanUps = [];

/** Registers what frees a block's memory when its view is left. */
export function onLeave(cleanUp) {
  cleanUps.push(cleanUp);
}

export function leave() {
  for (const cleanUp of cleanUps.splice(0)) cleanUp();
}
