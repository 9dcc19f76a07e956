// The rows of every table that are about a subject: {site}, {gene}, {factor} or {place}.

import { intervalsOf, overlapping } from "report/places.js";
import { column, range, record, siteNamed, sites, study, tables } from "report/study.js";
import { tableBlock } from "report/table.js";

export const LIKELY = study.likely; // the probability above which a link is more likely true than false

function rowsAbout(table, subject) {
  const [[kind, thing]] = Object.entries(subject);
  const key = table?.columns.find((own) => own.name === table.keys[kind]);
  if (!key) return [];
  const where = (values, passes) => range(table.n).filter((row) => passes(values[row]));
  if (kind === "place") {
    if (key.name === "chrom") return overlapping(intervalsOf(table), thing);
    const ids = column(sites, "id");
    const inside = new Set(overlapping(intervalsOf(sites), thing).map((row) => ids[row]));
    return where(key.values, (id) => inside.has(id));
  }
  if (kind === "gene" && column(table, "gene_id")) {
    return where(column(table, "gene_id"), (id) => id === thing.gene_id);
  }
  const name = { site: thing.id, gene: thing.gene_name, factor: thing }[kind];
  return where(key.values, (own) =>
    key.form === "list" ? own.split(",").includes(name) : own === name,
  );
}

/** A block for each table that has rows about any of the subjects. */
export function relatedTables(subjects) {
  return [...tables.values()].flatMap((table) => {
    const rows = new Set(subjects.flatMap((subject) => rowsAbout(table, subject)));
    return rows.size
      ? [
          tableBlock(
            table,
            [...rows].sort((a, b) => a - b),
          ),
        ]
      : [];
  });
}

/** The rows about a subject that a locus view draws, such as a gene's super-enhancers. */
export function intervalsAbout(subject) {
  return study.tables
    .filter((table) => table.track)
    .flatMap((table) => rowsAbout(table, subject).map((row) => record(table, row)));
}

/** Links between sites and genes, the likeliest first. A unit stands in for its pair's link. */
export function linksOf(subject, most) {
  const links = new Map();
  for (const table of [tables.get("links"), tables.get("units")]) {
    for (const row of rowsAbout(table, subject).slice(0, most)) {
      const link = record(table, row);
      const site = siteNamed(link.enhancer_id);
      if (site) links.set(`${link.enhancer_id}\t${link.gene_id}`, { ...link, site });
    }
  }
  return [...links.values()].sort((a, b) => b.probability - a.probability).slice(0, most);
}
