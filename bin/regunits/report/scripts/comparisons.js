// One comparison at a time: its volcano plot, its MA plot and its table.

import { go, setting } from "report/address.js";
import { element, menu, note } from "report/dom.js";
import { figureBlock } from "report/figure.js";
import { number } from "report/format.js";
import { GREY } from "report/plotting.js";
import { colours, column, endsOf, explained, meansOf, range, sites, study } from "report/study.js";
import { tableBlock } from "report/table.js";

const UNCHANGED = "#b9c1c9";
const MOST_UNTHINNED = 2000; // points
const GRID = 90; // cells along each axis, of which each keeps one point of a colour
const LEAST_Q = 1e-290;

const minusLog10 = (q) => -Math.log10(Math.max(q, LEAST_Q));
const isSignificant = (q) => q <= study.fdr;

/** 1 for a significant gain, −1 for a loss, and otherwise 0. */
const sideOf = ({ change, q }, row) => (isSignificant(q[row]) ? Math.sign(change[row]) : 0);

function tally(comparison) {
  const sides = [0, 0, 0];
  for (let row = 0; row < sites.n; row++) sides[1 + sideOf(comparison, row)]++;
  return `${number(sides[2])} up, ${number(sides[0])} down`;
}

export function comparisonBlocks() {
  const all = study.comparisons;
  const chosen = Math.max(
    all.findIndex(({ name }) => name === setting("comparison")),
    0,
  );
  const comparison = all[chosen];
  const labels = all.map((own) => `${own.second} against ${own.first}: ${tally(own)}`);
  const choose = (i) => go({ view: setting("view"), comparison: all[i].name });
  const heading = element(
    "div",
    { id: "comparison", className: "wide choice" },
    all.length > 1
      ? element("h3", {}, "Comparison ", menu("Comparison", labels, chosen, choose))
      : element("h3", {}, labels[0]),
    all.length < study.comparisonsMade &&
      note(
        `This page holds ${all.length} of ${number(study.comparisonsMade)} comparisons. `,
        `${study.testsSource} has them all.`,
      ),
  );
  // The table of sites already has a lone comparison's changes, but not its near misses.
  const listed = all.length > 1 || !column(sites, "q_value");
  return [heading, volcano(comparison), maPlot(comparison), listed && table(comparison)];
}

function volcano(comparison) {
  return scatterBlock(comparison, {
    name: "volcano",
    title: "Volcano plot",
    x: { title: "log2 fold change", values: comparison.change },
    y: { title: "−log10 q", values: comparison.q.map(minusLog10) },
    level: minusLog10(study.fdr),
    hint: "The further above the line, the surer its change.",
  });
}

function maPlot(comparison) {
  const [first, second] = [meansOf(comparison.first), meansOf(comparison.second)];
  const strength = first.map((value, row) => Math.log2((value + second[row]) / 2 + 1));
  return scatterBlock(comparison, {
    name: "ma_plot",
    title: "MA plot",
    x: { title: "log2 mean count", values: strength },
    y: { title: "log2 fold change", values: comparison.change },
    level: 0,
    hint: "Unchanged sites should lie along the line.",
  });
}

/** A point for each site, and a line across them at `level`. */
function scatterBlock(comparison, { name, title, x, y, level, hint }) {
  const line = { kind: "line", x: endsOf(x.values), y: [level, level], colour: GREY, size: 1 };
  const panels = [{ layers: [...points(comparison, x.values, y.values), line], x, y }];
  const { first, second } = comparison;
  const legend = [first, second].map((own) => [`more in ${own}`, colours.get(own)]);
  const thinned = sites.n > MOST_UNTHINNED ? " Points that others would cover are left out." : "";
  const reading = `A point is a site, coloured at q ≤ ${study.fdr}; a click opens it. ${hint}${thinned}`;
  return figureBlock({ name, title, reading, legend, panels, height: 380 });
}

function points(comparison, x, y) {
  const [ids, genes] = [column(sites, "id"), column(sites, "gene_name")];
  const { first, second, change, q } = comparison;
  const rows = range(sites.n).filter((row) => Number.isFinite(x[row] + y[row]));
  const sides = [
    [0, UNCHANGED],
    [-1, colours.get(first)],
    [1, colours.get(second)],
  ];
  const [across, up] = [x, y].map(cellsOf);
  return sides.map(([side, colour]) => {
    const own = rows.filter((row) => sideOf(comparison, row) === side);
    const cellOf = (row) => (sites.n > MOST_UNTHINNED ? across(row) * (GRID + 1) + up(row) : row);
    // The clearest site of a cell comes first in the table, so it is set last, and stays.
    const shown = [...new Map(own.reverse().map((row) => [cellOf(row), row])).values()];
    const each = (get) => shown.map(get);
    const near = (row) => (genes?.[row] ? ` near ${genes[row]}` : "");
    return {
      ...{ kind: "points", colour, size: 6, x: each((row) => x[row]), y: each((row) => y[row]) },
      names: each(
        (row) => `${ids[row]}${near(row)}: ${number(change[row])}, q = ${number(q[row])}`,
      ),
      ...{ opens: "site", keys: each((row) => ids[row]) },
    };
  });
}

/** The cell of the grid in which a row's value lies. */
function cellsOf(values) {
  const [low, high] = endsOf(values);
  return (row) => Math.round((GRID * (values[row] - low)) / (high - low || 1));
}

function table({ name, first, second, change, q }) {
  const means = [first, second].map((own) => new Map(study.meanColumns).get(own));
  const kept = (names) => sites.columns.filter((own) => names.includes(own.name));
  const columns = [
    ...kept(["id", "gene_id", "gene_name"]),
    explained("log2_fold_change", change),
    explained("q_value", q),
    ...kept(["chrom", "start", "end", ...means]),
  ];
  const significant = {
    label: `q ≤ ${study.fdr}`,
    column: "q_value",
    relation: "≤",
    value: study.fdr,
  };
  const direction = (label, relation) => ({
    label,
    column: "log2_fold_change",
    relation,
    value: 0,
  });
  const menus = [
    q.some(isSignificant) && [significant, { label: "Any q" }],
    [{ label: "Up or down" }, direction("Up", ">"), direction("Down", "≤")],
  ].filter(Boolean);
  const size = (row) => Math.abs(change[row]);
  const order = range(sites.n).sort((a, b) => q[a] - q[b] || size(b) - size(a));
  const title = `${second} against ${first}`;
  return tableBlock({ name, title, columns, menus, order, n: sites.n, source: study.testsSource });
}
