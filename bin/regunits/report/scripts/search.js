// One search, for genes, sites, places, variants and factors.

import { link } from "report/address.js";
import { element, note } from "report/dom.js";
import { place as placeText } from "report/format.js";
import { parsePlace, wordsOf } from "report/places.js";
import { relatedTables } from "report/related.js";
import * as data from "report/study.js";

const { study, sites, tables, column } = data;
const MOST_SUGGESTIONS = 12;

const geneHit = (gene) => {
  const label = `Gene ${gene.gene_name} at ${placeText(gene)}`;
  return { view: "gene", id: data.geneKey(gene), label, subject: { gene } };
};
const siteHit = (site) => ({
  view: "site",
  id: site.id,
  label: `Site ${site.id}`,
  subject: { site },
});
const factorHit = (id) => ({
  view: "factor",
  id,
  label: `Motif family ${id}`,
  subject: { factor: id },
});
const placeHit = (place) => {
  const id = placeText(place);
  return { view: "place", id, label: id, subject: { place } };
};

function recordsNamed(table, name, word) {
  const sought = word.toLowerCase();
  const rows = (column(table, name) ?? []).flatMap((own, i) =>
    own.toLowerCase() === sought ? [i] : [],
  );
  return rows.map((row) => data.record(table, row));
}

function hitsOfWord(word) {
  const members = ["family", "name", "id"].flatMap((name) =>
    recordsNamed(tables.get("members"), name, word),
  );
  const named = [
    ...recordsNamed(sites, "id", word).map(siteHit),
    ...data.genesNamed(word).map(geneHit),
    ...[...new Set(members.map(({ family }) => family))].map(factorHit),
    ...recordsNamed(tables.get("variants"), "variant", word).slice(0, 1).map(placeHit),
  ];
  return named.length || !parsePlace(word) ? named : [placeHit(parsePlace(word))];
}

/** What a query names exactly, and its words that name nothing. */
export function find(query) {
  const whole = hitsOfWord(query.trim());
  if (whole.length) return { hits: whole, unknown: [] };
  const found = wordsOf(query).map((word) => [word, hitsOfWord(word)]);
  const unknown = found.filter(([, hits]) => !hits.length).map(([word]) => word);
  return { hits: found.flatMap(([, hits]) => hits), unknown };
}

const names = data.once(() => {
  const motifs = column(tables.get("members"), "name");
  const all = [study.genes?.gene_name, motifs, column(sites, "id")].flatMap((own) => own ?? []);
  return [...new Set(all)].map((name) => [name.toLowerCase(), name]);
});

/** Names that hold the text, the shortest first. */
export function suggestions(text) {
  const sought = text.trim().toLowerCase();
  const begins = ([plain]) => plain.startsWith(sought);
  return (sought.length < 2 ? [] : names().filter(([plain]) => plain.includes(sought)))
    .sort((a, b) => begins(b) - begins(a) || a[0].length - b[0].length)
    .slice(0, MOST_SUGGESTIONS)
    .map(([, name]) => name);
}

export function searchCard(query) {
  const { hits, unknown } = find(query);
  const items = hits.map(({ view, id, label }) => element("li", {}, link(view, id, label)));
  return {
    title: `Search: ${query}`,
    facts: [],
    blocks: [
      element("ul", { className: "hits wide" }, items),
      ...unknown.map(nothingNamed),
      ...relatedTables(hits.map(({ subject }) => subject)),
    ],
  };
}

function nothingNamed(word) {
  const like = suggestions(word).flatMap((name) => [" ", link("search", name)]);
  return note(
    `No gene, site, place or factor in this page is called “${word}”.`,
    !study.genes && " The run had no --gtf, so it knows no genes.",
    like.length && [" Similar names:", ...like],
  );
}
