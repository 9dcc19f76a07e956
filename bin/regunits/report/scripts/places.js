// Stretches of the genome, as {chrom, start, end}: 0-based and half-open, like the tables.

import { column, once, range, sites, study } from "report/study.js";

const plain = (chrom) => chrom.toLowerCase().replace(/^chr/, "");

/** Each sequence's length or, if the run read none, how far the results and genes reach on it. */
export const lengths = once(() => {
  const known = new Map(study.lengths);
  const reached = new Map();
  const sources = [sites, ...study.tables.filter((own) => own.track)].map(intervalsOf);
  for (const { chrom, end } of [...sources, study.genes ?? {}]) {
    chrom?.forEach((name, i) => reached.set(name, Math.max(reached.get(name) ?? 0, end[i])));
  }
  return new Map([...reached, ...known]);
});

const spellings = once(() => new Map([...lengths().keys()].map((name) => [plain(name), name])));

/** From `chr2:1,001-2,000`, `chr2:1001` or `chr2`, counted from 1. Null if it is none of these. */
export function parsePlace(text) {
  const [, name, ...numbers] =
    text.trim().match(/^(.+?)(?:[:\s]\s*(\d[\d,]*)(?:\s*(?:[-–\s]|\.\.)\s*(\d[\d,]*))?)?$/) ?? [];
  const chrom = name && (lengths().has(name) ? name : spellings().get(plain(name)));
  if (!chrom) return null;
  const [first, last] = numbers.map((digits) => digits && Number(digits.replaceAll(",", "")));
  if (first === undefined) return { chrom, start: 0, end: lengths().get(chrom) };
  const [low, high] = [first, last ?? first].sort((a, b) => a - b);
  return { chrom, start: Math.max(low - 1, 0), end: Math.max(high, 1) };
}

/** The words of a query. A comma parts them, unless it stands within a number. */
export function wordsOf(query) {
  if (parsePlace(query)) return [query.trim()];
  return query.split(/[\s;]+|,(?!\d{3}\b)/).filter(Boolean);
}

export function intervalsOf(table) {
  return Object.fromEntries(["chrom", "start", "end"].map((name) => [name, column(table, name)]));
}

/** The rows of columns {chrom, start, end} that reach into a place. */
export function overlapping({ chrom, start, end }, place) {
  return range(chrom?.length ?? 0).filter(
    (i) => end[i] > place.start && start[i] < place.end && chrom[i] === place.chrom,
  );
}

/** With so many bases more on each side, as far as the sequence goes. */
export function widened({ chrom, start, end }, bases) {
  const last = Math.max(lengths().get(chrom) ?? Infinity, end);
  return {
    chrom,
    start: Math.max(Math.round(start - bases), 0),
    end: Math.min(Math.round(end + bases), last),
  };
}
