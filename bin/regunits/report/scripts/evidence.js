// The figures and the small tables of the cards.

import { figureBlock } from "report/figure.js";
import { number } from "report/format.js";
import { PALE } from "report/plotting.js";
import * as data from "report/study.js";
import { tableBlock } from "report/table.js";

const { study, colours, endsOf, explained, mean, most, range } = data;
const [FEWEST_PLOTS, MOST_PLOTS] = [3, 6];
const LEAST_PAIRED = 3; // samples with both measures; with fewer, conditions are drawn
const LEAST_LOG_SPAN = 2; // of an axis: fourfold

/** Wide enough that noise does not fill the axis, and pass for a change. */
function logLimits(values) {
  const [low, high] = endsOf(values);
  const reach = 0.58 * Math.max(high - low, LEAST_LOG_SPAN);
  return [(low + high) / 2 - reach, (low + high) / 2 + reach];
}

/** A point for each sample, above its condition. */
export function samplesBlock(name, title, unit, samples, fromZero) {
  const conditions = [...colours.keys()].filter((own) => samples.some((s) => s.condition === own));
  const groups = conditions.map((own) => samples.filter((sample) => sample.condition === own));
  const layers = groups.flatMap((group, i) => {
    const y = group.map(({ value }) => value);
    const x = range(y.length).map((k) => i + (0.5 * (k + 0.5)) / y.length - 0.25);
    const names = group.map((sample) => `${sample.name}: ${number(sample.value)}`);
    return [
      { kind: "line", x: [i - 0.3, i + 0.3], y: [mean(y), mean(y)], colour: PALE, size: 3 },
      { kind: "points", x, y, names, colour: colours.get(conditions[i]), size: 10 },
    ];
  });
  const values = samples.map(({ value }) => value);
  const top = most(values, 1);
  const panel = {
    layers,
    x: { limits: [-0.5, groups.length - 0.5], ticks: range(groups.length), labels: conditions },
    y: { title: unit, limits: fromZero ? [-0.04 * top, 1.08 * top] : logLimits(values) },
  };
  const reading = "A point is a sample, and a line is its condition's mean.";
  return figureBlock({ name, title, reading, panels: [panel], height: 260 });
}

export function changesBlock(site) {
  const each = (get) => study.comparisons.map(get);
  const columns = [
    explained(
      "comparison",
      each(({ name }) => name),
    ),
    explained(
      "log2_fold_change",
      each(({ change }) => change[site.row]),
    ),
    explained(
      "q_value",
      each(({ q }) => q[site.row]),
    ),
  ];
  const [n, of] = [study.comparisons.length, study.comparisonsMade];
  const title = "Change per comparison";
  return tableBlock({ name: "changes", title, columns, n, of, source: study.testsSource });
}

/** A site's activity against a gene's expression, for the first links and every unit. */
export function linksBlock(links) {
  const shown = links.filter((link, i) => i < FEWEST_PLOTS || link.evidence);
  const panels = shown.flatMap(scatterPlot).slice(0, MOST_PLOTS);
  if (!panels.length) return null;
  return figureBlock({
    ...{ name: "evidence", title: "Does the gene follow the site?", panels, legend: study.colours },
    ...{ height: 270, columns: 3, wide: panels.length > 1 },
    reading: "Where a site regulates a gene, the points should rise from left to right.",
  });
}

function scatterPlot({ site, gene_id, gene_name, correlation }) {
  const measures = [data.activityOf(site), data.expressionOf(gene_id)];
  let points = paired(...measures);
  if (points.length < LEAST_PAIRED) points = paired(...measures.map(byCondition));
  if (!points.length) return [];
  const layer = {
    ...{ kind: "points", size: 10, names: points.map(({ name }) => name) },
    x: points.map(({ x }) => Math.log2(x + 1)),
    y: points.map(({ y }) => y),
    colour: points.map(({ condition }) => colours.get(condition)),
  };
  const r = Number.isFinite(correlation) ? `, r = ${correlation.toFixed(2)}` : "";
  const axes = {
    x: { title: `log2 ${study.signal}`, limits: logLimits(layer.x) },
    y: { title: "log2 expression", limits: logLimits(layer.y) },
  };
  return [{ layers: [layer], ...axes, title: `${site.id} → ${gene_name}${r}` }];
}

function paired(xs, ys) {
  const y = new Map(ys.map(({ name, value }) => [name, value]));
  return xs
    .filter(({ name }) => y.has(name))
    .map((own) => ({ ...own, x: own.value, y: y.get(own.name) }));
}

function byCondition(samples) {
  return [...new Set(samples.map(({ condition }) => condition))].map((name) => {
    const own = samples.filter(({ condition }) => condition === name);
    return { name, condition: name, value: mean(own.map(({ value }) => value)) };
  });
}

/** The logo of a family's best motif. See logos.py. */
export function logoBlock(family) {
  const { logos, glyphs } = study;
  const rows = range(logos?.family.length ?? 0).filter((row) => logos.family[row] === family);
  if (!rows.length) return null;
  const layers = rows.map((row) => {
    const { x, y, colour } = glyphs[logos.base[row]];
    const [left, bottom, height] = [
      logos.position[row] - 0.46,
      logos.bottom[row],
      logos.height[row],
    ];
    return {
      kind: "area",
      x: x.map((v) => left + 0.92 * v),
      y: y.map((v) => bottom + height * v),
      colour,
    };
  });
  const panel = { layers, x: { ticks: [] }, y: { title: "bits", limits: [0, 2] } };
  const title = `Its best motif, ${logos.motif[rows[0]]}`;
  const reading = "The higher a letter, the more the motif needs that base there.";
  return figureBlock({ name: "logo", title, reading, panels: [panel], height: 180, fixed: true });
}
