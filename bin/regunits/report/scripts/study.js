// The study's data, and the look-ups that every view shares. See explorer.py for its parts.

import { inflate, unpack } from "report/unpack.js";

export const study = unpack(await inflate("data"));
export const colours = new Map(study.colours);
export const tables = new Map(study.tables.map((table) => [table.name, table]));
export const sites = tables.get("sites");

export const range = (n) => Array.from({ length: n }, (_, i) => i);
export const most = (values, least = -Infinity) => values.reduce((a, b) => (b > a ? b : a), least);
export const endsOf = (values) => [-most(values.map((value) => -value)), most(values)];
export const mean = (values) => values.reduce((a, b) => a + b, 0) / values.length;

/** A function that calls `make` only the first time. */
export function once(make) {
  let made;
  return () => (made ??= make());
}

/** Puts the rows of a table that was stored in another order best first, when they are first read. */
function rank(table) {
  const stored = new Map(table.columns.map((own) => [own.name, own]));
  const order = once(() => {
    const { values } = stored.get(table.ranked_by);
    return range(table.n).sort((a, b) => values[b] - values[a]);
  });
  table.columns = table.columns.map((own) => {
    const get = once(() => order().map((row) => own.values[row]));
    return Object.create(own, { values: { get } });
  });
}
study.tables.filter((table) => table.ranked_by).forEach(rank);

export function column(table, name) {
  return table?.columns.find((own) => own.name === name)?.values;
}

/** A row as an object, with its number as `row`. */
export function record(table, row) {
  return { ...Object.fromEntries(table.columns.map((own) => [own.name, own.values[row]])), row };
}

/** A column for a table that a view makes itself. The glossary explains it. */
export function explained(name, values, term = {}) {
  return { name, values, numeric: typeof values[0] === "number", ...study.terms[name], ...term };
}

export function meansOf(condition) {
  return column(sites, new Map(study.meanColumns).get(condition));
}

const siteRows = once(() => new Map(column(sites, "id")?.map((id, row) => [id, row])));

export function siteNamed(id) {
  return siteRows().has(id) ? record(sites, siteRows().get(id)) : null;
}

export function geneAt(row) {
  const fields = Object.entries(study.genes).map(([name, values]) => [name, values[row]]);
  return Object.fromEntries(fields);
}

const geneRows = once(() => {
  const rows = new Map();
  study.genes?.gene_id.forEach((id, row) => {
    for (const key of new Set([id.toLowerCase(), study.genes.gene_name[row].toLowerCase()])) {
      rows.set(key, [...(rows.get(key) ?? []), row]);
    }
  });
  return rows;
});

/** The genes with that name or id. Case matters only where it tells genes apart. */
export function genesNamed(text) {
  const genes = (geneRows().get(text.toLowerCase()) ?? []).map(geneAt);
  const exact = genes.filter((gene) => gene.gene_id === text || gene.gene_name === text);
  return exact.length ? exact : genes;
}

/** What stands for a gene in an address: its name, unless several genes share that. */
export function geneKey({ gene_name, gene_id }) {
  return gene_id && genesNamed(gene_name).length !== 1 ? gene_id : gene_name;
}

/** One row of a matrix whose columns are `samples`, or nothing if the page does not hold it. */
function bySample(matrix, row) {
  const n = matrix?.samples.length;
  if (!matrix || row < 0 || (row + 1) * n > matrix.values.length) return [];
  const { samples, conditions, values } = matrix;
  return range(n)
    .map((i) => ({ name: samples[i], condition: conditions[i], value: values[row * n + i] }))
    .filter(({ value }) => !Number.isNaN(value));
}

/** A site's counts by sample or, where the page has no room for those, by condition. */
export function activityOf(site) {
  const counts = bySample(study.counts, site.row);
  if (counts.length) return counts;
  return study.meanColumns.map(([name]) => ({
    name,
    condition: name,
    value: meansOf(name)[site.row],
  }));
}

export function expressionOf(geneId) {
  return bySample(study.expression, study.expression?.genes.indexOf(geneId));
}
