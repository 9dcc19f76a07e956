// The views about one thing. Each takes its id, and gives {title, facts, blocks} or null.

import { link, setting } from "report/address.js";
import { note } from "report/dom.js";
import { changesBlock, linksBlock, logoBlock, samplesBlock } from "report/evidence.js";
import { bases, capitalised, counted, number, place as placeText } from "report/format.js";
import { closeUpBlock, locusBlock } from "report/locus.js";
import { intervalsOf, overlapping, parsePlace, widened } from "report/places.js";
import { LIKELY, intervalsAbout, linksOf, relatedTables } from "report/related.js";
import * as data from "report/study.js";

const { study, sites } = data;
const LEAST_MARGIN = 10_000; // bp around a site and its genes
const MOST_LINKS = 12;
const MOST_ARCS = 40; // in a view of a place
const KINDS = {
  enhancer: "Enhancer",
  weak: "Weak site",
  promoter: "Promoter",
  site: "Active site",
};

const placeLink = (interval) => link("place", placeText(interval));
// The first link, the likely ones, and those of changed sites, which have `evidence`.
const chiefOf = (links) => links.filter((own, i) => !i || own.probability > LIKELY || own.evidence);

/** An interval, with both ends of each link, the `others` and a margin. */
function around(interval, links, others = []) {
  const ends = links.flatMap(({ site, tss }) => [site.start, site.end, tss]);
  ends.push(...others.flatMap(({ start, end }) => [start, end]));
  const [start, end] = [Math.min(interval.start, ...ends), Math.max(interval.end, ...ends)];
  return widened({ chrom: interval.chrom, start, end }, Math.max((end - start) / 4, LEAST_MARGIN));
}

function siteCard(id) {
  const site = data.siteNamed(id);
  if (!site) return null;
  const asked = (own) => own.gene_id === setting("gene");
  const links = linksOf({ site }, Infinity)
    .sort((a, b) => asked(b) - asked(a))
    .slice(0, MOST_LINKS);
  const geneIds = chiefOf(links).map((own) => own.gene_id);
  const shown = { marked: [site], marking: "this site", links, geneIds };
  const title = `${capitalised(study.signal)} by sample`;
  return {
    title: `${KINDS[site.kind]} ${id}`,
    facts: [
      placeLink(site),
      site.gene_name && [
        `${bases(site.distance)} from `,
        link("gene", data.geneKey(site), site.gene_name),
      ],
      study.comparisons.length && changeOf(site),
    ],
    blocks: [
      locusBlock(around(site, chiefOf(links)), shown),
      closeUpBlock(site),
      samplesBlock("activity", title, "Normalised count", data.activityOf(site), true),
      study.closeUps &&
        site.row >= study.closeUps.top.length &&
        note("This page has no room for the site's coverage. `regunits plot` draws it."),
      linksBlock(links),
      study.comparisons.length && changesBlock(site),
      ...relatedTables([{ site }]),
    ],
  };
}

function changeOf({ cluster, dynamic, q_value }) {
  if (!cluster) return "not among the changed sites";
  const how = dynamic === "yes" ? "dynamic: switched on in" : "changed: highest in";
  return `${how} ${cluster} (q = ${number(q_value)})`;
}

function geneCard(id) {
  const [gene, ...others] = data.genesNamed(id);
  if (!gene || others.length) return null;
  const all = linksOf({ gene }, Infinity);
  const links = all.filter((own, i) => i < MOST_LINKS || own.evidence);
  const expression = data.expressionOf(gene.gene_id);
  const shown = {
    marked: chiefOf(links).map(({ site }) => site),
    marking: "the gene's likeliest sites, and the changed ones among its candidates",
    links,
    geneIds: [gene.gene_id],
  };
  const likely = all.filter((own) => own.probability > LIKELY).length;
  return {
    title: `Gene ${gene.gene_name}`,
    facts: [
      gene.gene_id !== gene.gene_name && gene.gene_id,
      placeLink(gene),
      data.tables.has("links") && `${counted(likely, "site")} with a likely link to it`,
    ],
    blocks: [
      locusBlock(around(gene, chiefOf(links), intervalsAbout({ gene })), shown),
      expression.length && samplesBlock("expression", "Expression", "log2 expression", expression),
      linksBlock(links),
      ...relatedTables([{ gene }]),
    ],
  };
}

function placeCard(id) {
  const place = parsePlace(id);
  if (!place) return null;
  const inside = overlapping(intervalsOf(sites), place);
  const missing = LEAST_MARGIN - (place.end - place.start) / 2;
  const links = linksOf({ place }, MOST_ARCS).filter((own) => own.probability > LIKELY);
  const shown = {
    marked: missing > 0 ? [place] : [],
    marking: "the place that was sought",
    links,
    geneIds: links.map((own) => own.gene_id),
  };
  return {
    title: placeText(place),
    facts: [sites && `${capitalised(counted(inside.length, "tested site"))} here`],
    blocks: [
      locusBlock(widened(place, Math.max(missing, 0)), shown),
      ...relatedTables([{ place }]),
    ],
  };
}

function factorCard(factor) {
  const tables = relatedTables([{ factor }]);
  if (!tables.length) return null;
  return {
    title: `Motif family ${factor}`,
    facts: ["Its factors bind much the same DNA, so motifs alone cannot tell which is at work"],
    blocks: [logoBlock(factor), ...tables],
  };
}

export const CARDS = new Map([
  ["site", siteCard],
  ["gene", geneCard],
  ["place", placeCard],
  ["factor", factorCard],
]);
