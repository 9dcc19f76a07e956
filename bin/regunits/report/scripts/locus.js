// A browser-like view of a stretch of the genome: one panel, whose y runs down in pixels.

import { go } from "report/address.js";
import { button } from "report/dom.js";
import { figureBlock } from "report/figure.js";
import { capitalised, number, place as placeText, short } from "report/format.js";
import { intervalsOf, overlapping, widened } from "report/places.js";
import { GREY, INK, PALE } from "report/plotting.js";
import { LIKELY } from "report/related.js";
import * as data from "report/study.js";

const { study, sites, colours, most, range } = data;
const [TRACK, TRACK_GAP, ARCS, LANE, ROW, FRAME] = [34, 20, 50, 28, 28, 60]; // pixels of height
const LETTER_WIDTH = 6.5; // pixels
const GENE_LANES = 4;
const MOST_BARS = 400;
const HEADROOM = 2; // times the highest marked site, so that a strong neighbour does not flatten it
const HIGHLIGHT = "#fbf3b5";

/** Layers that are added from the top down. */
class Stack {
  layers = [];
  ticks = new Map();
  y = 0;

  constructor(window) {
    this.window = window;
    this.pixel = (window.end - window.start) / (Math.min(innerWidth, 1100) - 100);
  }

  add(...layers) {
    this.layers.push(...layers);
  }

  label(text, y) {
    const x = [this.window.start + 3 * this.pixel];
    this.add({ kind: "text", x, y: [y], names: [text], align: "left" });
  }

  /** Adds a track with a scale from 0 to `top`, and returns the y of a value on it. */
  track(condition, top) {
    const base = (this.y += TRACK_GAP + TRACK);
    const x = [this.window.start, this.window.end];
    this.add({ kind: "line", x, y: [base, base], colour: PALE, size: 1 });
    this.label(short(condition, 40), base - TRACK - 8);
    this.ticks.set(base - TRACK, number(top)).set(base, "0");
    return (value) => base - (TRACK * value) / top;
  }

  /** The x and width of bars for intervals, which are never too thin to see. */
  spans(intervals) {
    return {
      x: intervals.map(({ start, end }) => (start + end) / 2),
      width: intervals.map(({ start, end }) => Math.max(end - start - this.pixel, 4 * this.pixel)),
    };
  }

  highlight(intervals) {
    const y = intervals.map(() => this.y);
    this.layers.unshift({ kind: "bars", ...this.spans(intervals), y, colour: HIGHLIGHT });
  }

  figure(about) {
    const { chrom, start, end } = this.window;
    const [ticks, labels] = [[...this.ticks.keys()], [...this.ticks.values()]];
    const x = {
      title: /^\d+$/.test(chrom) ? `Chromosome ${chrom}` : chrom,
      limits: [start, end],
      inBases: true,
    };
    const panel = { layers: this.layers, x, y: { limits: [this.y + 8, 0], ticks, labels } };
    return { ...about, panels: [panel], height: this.y + FRAME, fixed: true };
  }
}

/** The least number of two digits that is no less. */
function roundedUp(value) {
  const unit = 10 ** (Math.floor(Math.log10(value)) - 1);
  return value > 0 ? Math.ceil(value / unit) * unit : 1;
}

/** `marked` are what to highlight, as `marking` says; `links` are arcs, `geneIds` genes to set off. */
export function locusBlock(window, { marked, marking, links, geneIds }) {
  const stack = new Stack(window);
  const remarks = sites ? addSites(stack, marked) : [];
  const inView = (position) => window.start <= position && position <= window.end;
  const arcs = links.filter(
    ({ probability, site, tss }) => probability > LIKELY || (inView(site.start) && inView(tss)),
  );
  if (arcs.length) addArcs(stack, arcs);
  if (marked.length) stack.highlight(marked);
  if (study.genes) addGenes(stack, new Set(geneIds));
  for (const table of study.tables.filter((own) => own.track)) addIntervals(stack, table);
  const reading = [
    sites && `A bar is a tested site, as high as its mean normalised ${study.signal}.`,
    arcs.length && "An arc is a link to a gene, black if it is more likely true than false.",
    sites && marked.length && `Yellow marks ${marking}.`,
    ...remarks,
  ];
  const about = { name: "locus", title: placeText(window), wide: true };
  const figure = stack.figure({ ...about, reading: reading.filter(Boolean).join(" ") });
  return figureBlock(figure, steering(window));
}

function steering({ chrom, start, end }) {
  const span = end - start;
  const to = (left, right) => () => {
    const moved = { chrom, start: Math.max(start + left * span, 0), end: end + right * span };
    go({ view: "place", id: placeText(widened(moved, 0)) });
  };
  return [
    button("←", to(-0.5, -0.5), "Move left"),
    button("→", to(0.5, 0.5), "Move right"),
    button("+", to(0.25, -0.25), "Zoom in"),
    button("−", to(-1, 1), "Zoom out"),
  ];
}

/** Returns what a reader must be told about the bars. */
function addSites(stack, marked) {
  const conditions = study.meanColumns.map(([name]) => [name, data.meansOf(name)]);
  const inside = overlapping(intervalsOf(sites), stack.window)
    .map((row) => ({
      row,
      height: most(
        conditions.map(([, means]) => means[row]),
        0,
      ),
    }))
    .sort((a, b) => b.height - a.height);
  const shown = inside.slice(0, MOST_BARS).map(({ row }) => data.record(sites, row));
  const chief = inside.find(({ row }) => marked.some((own) => own.row === row));
  const top = roundedUp(Math.min(inside[0]?.height, HEADROOM * chief?.height || Infinity));
  for (const [condition, means] of conditions) {
    const y = stack.track(condition, top);
    stack.add({
      ...{ kind: "bars", ...stack.spans(shown), base: y(0), colour: colours.get(condition) },
      y: shown.map(({ row }) => y(Math.min(means[row], top)) - y(0)),
      names: shown.map(({ id, row }) => `${id}: ${number(means[row])}`),
      ...{ opens: "site", keys: shown.map(({ id }) => id) },
    });
  }
  const left = inside.length - shown.length;
  return [
    inside[0]?.height > top && "Higher bars are cut off.",
    left && `The ${number(left)} weakest sites are left out.`,
  ];
}

function addArcs(stack, links) {
  const base = (stack.y += ARCS);
  const angles = range(31).map((i) => (Math.PI * i) / 30);
  for (const { site, tss, gene_name, probability } of [...links].reverse()) {
    const from = (site.start + site.end) / 2;
    stack.add({
      kind: "line",
      x: angles.map((angle) => from + ((tss - from) * (1 - Math.cos(angle))) / 2),
      y: angles.map((angle) => base - (ARCS - 8) * Math.sin(angle)),
      ...{ colour: probability > LIKELY ? INK : GREY, size: 0.6 + 2 * probability },
      names: `${site.id} → ${gene_name}: probability ${number(probability)}`,
    });
  }
}

/** Those that fit without touching, the `chief` ones first. */
function addGenes(stack, chief) {
  const { window, pixel } = stack;
  const genes = overlapping(study.genes, window).map(data.geneAt);
  genes.sort((a, b) => chief.has(b.gene_id) - chief.has(a.gene_id));
  const [lanes, placed] = [range(GENE_LANES).map(() => []), []];
  for (const gene of genes) {
    const name = gene.gene_name;
    const label = { "+": `${name} →`, "-": `← ${name}` }[gene.strand] ?? name;
    const [start, end] = [Math.max(gene.start, window.start), Math.min(gene.end, window.end)];
    const half = (label.length / 2 + 1) * LETTER_WIDTH * pixel;
    const x = Math.min(Math.max((start + end) / 2, window.start + half), window.end - half);
    const [low, high] = [Math.min(start, x - half), Math.max(end, x + half)];
    const lane = lanes.findIndex((taken) => taken.every(([a, b]) => high < a || b < low));
    if (lane < 0) continue;
    lanes[lane].push([low, high]);
    placed.push({ gene, label, start, end, x, y: stack.y + 4 + lane * LANE });
  }
  const each = (get) => placed.map(get);
  const shared = {
    colour: each(({ gene }) => (chief.has(gene.gene_id) ? INK : GREY)),
    ...{ opens: "gene", keys: each(({ gene }) => data.geneKey(gene)) },
  };
  const bodies = { ...stack.spans(placed), base: each(({ y }) => y), y: each(() => 7) };
  const labels = { x: each(({ x }) => x), y: each(({ y }) => y + 15) };
  stack.add(
    { kind: "bars", ...bodies, names: each(({ gene }) => gene.gene_name), ...shared },
    { kind: "text", ...labels, names: each(({ label }) => label), ...shared },
  );
  stack.y += LANE * lanes.filter((taken) => taken.length).length;
}

function addIntervals(stack, table) {
  const rows = overlapping(intervalsOf(table), stack.window).slice(0, MOST_BARS);
  if (!rows.length) return;
  const shown = rows.map((row) => data.record(table, row));
  const [base, keys] = [(stack.y += ROW), shown.map(placeText)];
  const names = shown.map((own, i) => own.variant ?? own.name ?? keys[i]);
  const bars = { ...stack.spans(shown), base, y: rows.map(() => -6), colour: GREY };
  stack.label(table.track, base - 14);
  stack.add({ kind: "bars", ...bars, names, opens: "place", keys });
}

/** The coverage around a site's summit, or null if the page does not hold it. */
export function closeUpBlock(site) {
  if (!(site.row < study.closeUps?.top.length)) return null;
  const { flank, binSize, levels, steps } = study.closeUps;
  const [bins, highest] = [2 * flank + 1, study.closeUps.top[site.row]];
  const start = (Math.floor(site.summit / binSize) - flank) * binSize;
  const stack = new Stack({
    chrom: site.chrom,
    start: Math.max(start, 0),
    end: start + bins * binSize,
  });
  const x = range(bins + 1).flatMap((i) => [start + i * binSize, start + i * binSize]);
  study.meanColumns.forEach(([condition], i) => {
    const y = stack.track(condition, roundedUp(highest));
    const first = (site.row * study.meanColumns.length + i) * bins;
    const values = Array.from(steps.subarray(first, first + bins), (n) => (n * highest) / levels);
    const outline = [0, ...values.flatMap((value) => [value, value]), 0].map(y);
    stack.add({ kind: "area", x, y: outline, colour: colours.get(condition) });
  });
  stack.highlight([site]);
  const reading = `Normalised coverage in bins of ${binSize} bp. The site is yellow.`;
  const title = `${capitalised(study.signal)} close up`;
  return figureBlock(stack.figure({ name: "close_up", title, reading }));
}
