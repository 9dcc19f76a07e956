// Showing the view that the address names.

import { addressOf, go, setting } from "report/address.js";
import { CARDS } from "report/cards.js";
import { comparisonBlocks } from "report/comparisons.js";
import { element, joined, leave } from "report/dom.js";
import { figureBlock, loadPlotly } from "report/figure.js";
import { find, searchCard, suggestions } from "report/search.js";
import { study, tables } from "report/study.js";
import { tableBlock } from "report/table.js";

const byId = (id) => document.getElementById(id);
const PARTS = { comparisons: comparisonBlocks };
const TITLE = document.title;
const scrolled = new Map(); // how far down each address was left

function blocksOf({ figure, legend, table, part }) {
  if (figure) return figureBlock({ ...figure, legend });
  return table ? tableBlock(tables.get(table)) : PARTS[part]();
}

function showCard(view, id) {
  const { title, facts, blocks } = CARDS.get(view)?.(id) ?? searchCard(id);
  const line = element("p", { className: "facts" }, joined(facts, " · ").flat());
  byId("view-card").replaceChildren(element("h2", {}, title), line, holding(blocks));
  document.title = `${title} · ${TITLE}`;
  return byId("view-card");
}

function showSection(view) {
  const section = (view !== "card" && byId(`view-${view}`)) || byId("view-summary");
  const blocks = Object.hasOwn(study.sections, view) ? study.sections[view] : [];
  section.append(holding(blocks.flatMap(blocksOf)));
  document.title = TITLE;
  return section;
}

function holding(blocks) {
  return element("div", { className: "blocks" }, blocks);
}

function show() {
  leave();
  for (const blocks of document.querySelectorAll(".blocks")) blocks.remove();
  const view = setting("view") || "summary";
  const isCard = CARDS.has(view) || view === "search";
  const shown = isCard ? showCard(view, setting("id")) : showSection(view);
  for (const section of document.querySelectorAll("main > section"))
    section.hidden = section !== shown;
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.hash === addressOf({ view }) ? "page" : null;
  }
}

function navigate({ oldURL, newURL }) {
  const [from, to] = [oldURL, newURL].map((url) => new URLSearchParams(new URL(url).hash.slice(1)));
  const staying = to.has("comparison") && from.get("view") === to.get("view");
  scrolled.set(oldURL, scrollY);
  const top = staying ? scrollY : (scrolled.get(newURL) ?? 0);
  show();
  scrollTo(0, top);
}

function search(event) {
  event.preventDefault();
  const query = byId("query").value.trim();
  const { hits, unknown } = find(query);
  const [{ view, id }] =
    hits.length === 1 && !unknown.length ? hits : [{ view: "search", id: query }];
  if (query) go({ view, id });
}

function suggest() {
  const options = suggestions(byId("query").value).map((value) => element("option", { value }));
  byId("suggestions").replaceChildren(...options);
}

history.scrollRestoration = "manual";
addEventListener("hashchange", navigate);
Object.assign(byId("query"), { disabled: false, oninput: suggest });
byId("search").onsubmit = search;
show();
loadPlotly();
