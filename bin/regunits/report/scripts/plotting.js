// A figure of figures.py, in Plotly's terms.

import { number, short } from "report/format.js";

export const [INK, GREY, PALE] = ["#22303c", "#8a949e", "#d5dade"];
const NARROW = 560; // pixels, as are the rest
const LEAST_PANEL = 230;
const [LABEL_HEIGHT, SLANTED_LABEL, LETTER_WIDTH, COLOUR_BAR] = [14, 19, 7, 80];
const LONGEST_LABEL = 26; // letters under an axis
const MARGIN = { l: 48, r: 14, t: 12, b: 42 };
const TITLE_HEIGHT = 22;

// Plotly reads some HTML in every text.
const escaped = (text) =>
  String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const escapedAll = (texts) => (Array.isArray(texts) ? texts.map(escaped) : escaped(texts));

export function gridOf(figure, width) {
  const fitting = Math.max(Math.floor(width / LEAST_PANEL), 1);
  const columns = Math.min(figure.panels.length, figure.columns ?? 4, fitting);
  const rows = Math.ceil(figure.panels.length / columns);
  return { columns, rows, width, height: rows * (figure.height ?? 340) };
}

/** `layers` has the layer of each trace. */
export function plotOf(figure, width) {
  const grid = gridOf(figure, width);
  const titled = figure.panels.some((panel) => panel.title);
  const layout = {
    width,
    height: grid.height,
    margin: { ...MARGIN, t: MARGIN.t + titled * TITLE_HEIGHT },
    font: { family: "system-ui, Helvetica, Arial, sans-serif", size: 12, color: INK },
    barmode: "overlay",
    hovermode: "closest",
    hoverlabel: { bgcolor: "white", font: { color: INK } },
    dragmode: width < NARROW && innerWidth < NARROW ? false : "zoom", // or a finger could not scroll
    showlegend: false,
    annotations: [],
  };
  const [data, layers] = [[], []];
  figure.panels.forEach((panel, i) => {
    const suffix = i ? i + 1 : "";
    addPanel(layout, panel, suffix, cellOf(i, grid, layout.margin, panel), figure.fixed);
    for (const layer of panel.layers) {
      data.push({ ...traceOf(layer), xaxis: `x${suffix}`, yaxis: `y${suffix}`, showlegend: false });
      layers.push(layer);
    }
  });
  return { data, layout, layers };
}

/** The plot with a legend of its own, for a file. In the page, the legend is text above it. */
export function withLegend({ data, layout }, legend) {
  const keys = legend.map(([name, color]) => {
    const marker = { color, symbol: "square", size: 10 };
    return { type: "scatter", mode: "markers", x: [null], y: [null], name: escaped(name), marker };
  });
  const width = layout.width + (keys.length && 150);
  return { data: [...data, ...keys], layout: { ...layout, width, showlegend: keys.length > 0 } };
}

/** Where a panel lies, in shares of the plot, and its size in pixels. */
function cellOf(i, { columns, rows, width, height }, { l, r, t, b }, panel) {
  const turned = panel.x?.labels?.length ? 30 : 0;
  const span = (number, count, pixels, gap) => {
    const size = (pixels - gap * (count - 1)) / count;
    return { size, domain: [0, size].map((end) => (number * (size + gap) + end) / pixels) };
  };
  return {
    x: span(i % columns, columns, width - l - r, l + r),
    y: span(rows - 1 - Math.floor(i / columns), rows, height - t - b, t + b + turned),
    letters: width < NARROW ? 19 : 48,
  };
}

const widthOf = (labels = []) => LETTER_WIDTH * Math.max(0, ...labels.map((own) => own.length));

function addPanel(layout, panel, suffix, cell, fixed) {
  const y = axisOf(panel.y, cell.y, cell.letters);
  // The rows' labels and a colour bar take their room from the columns.
  const hasBar = panel.layers.some(({ kind }) => kind === "heat");
  const taken = Math.max(widthOf(y.ticktext) - MARGIN.l, 0) + hasBar * COLOUR_BAR;
  const size = Math.max(cell.x.size - taken, LABEL_HEIGHT);
  const x = axisOf(panel.x, { ...cell.x, size }, LONGEST_LABEL);
  if (x.ticktext) {
    const room = size / x.ticktext.length;
    x.tickangle = widthOf(x.ticktext) < 0.8 * room ? 0 : room < SLANTED_LABEL ? -90 : -50;
    x.ticklabeloverflow = "allow"; // so that the margin grows, and the first label is not dropped
  }
  layout[`xaxis${suffix}`] = { ...x, anchor: `y${suffix}`, fixedrange: Boolean(fixed) };
  layout[`yaxis${suffix}`] = { ...y, anchor: `x${suffix}`, fixedrange: Boolean(fixed) };
  if (panel.title) {
    const text = escaped(short(panel.title, Math.floor((cell.x.size + 40) / LETTER_WIDTH)));
    const place = { x: 0.5, y: 1, xref: `x${suffix} domain`, yref: `y${suffix} domain` };
    layout.annotations.push({ text, ...place, yanchor: "bottom", showarrow: false });
  }
}

function axisOf({ title = "", limits, ticks, labels = [], inBases } = {}, cell, letters) {
  const axis = {
    domain: cell.domain.map((end) => Math.min(end, 1)),
    title: { text: escaped(title), standoff: 6, font: { size: 12 } },
    ...{ type: "linear", range: limits, automargin: true, tickfont: { size: 11 } },
    ...{ showgrid: false, zeroline: false, showline: !ticks, linecolor: GREY },
    ...{ ticks: "outside", ticklen: 3, tickcolor: GREY, nticks: Math.ceil(cell.size / 70) + 2 },
  };
  if (inBases)
    return { ...axis, tickformat: ",d", tickangle: 0, nticks: Math.ceil(cell.size / 120) + 1 };
  if (!ticks) return axis;
  const step = Math.ceil((labels.length * LABEL_HEIGHT) / cell.size) || 1;
  const thinned = (items) => Array.from(items).filter((_, i) => i % step === 0);
  const ticktext = thinned(labels).map((label) => escaped(short(label, letters)));
  return { ...axis, tickmode: "array", tickvals: thinned(ticks), ticktext };
}

const TEXT_SIDES = { left: "middle right", center: "middle center", right: "middle left" };

function traceOf(layer) {
  if (layer.kind === "heat") return heatOf(layer);
  const { kind, x, y, colour: color = INK, names = "", size } = layer;
  const shared = { type: "scatter", x, y, text: escapedAll(names) };
  shared.hoverinfo = names.length ? "text" : "skip";
  switch (kind) {
    case "points":
      return { ...shared, mode: "markers", marker: { color, size: size || 8 } };
    case "line":
      return { ...shared, mode: "lines", line: { color, width: size || 1.5 } };
    case "area":
      return { ...shared, mode: "none", fill: "toself", fillcolor: color };
    case "bars": {
      const [base, width] = [layer.base ?? 0, layer.width ?? 0.8];
      return { ...shared, type: "bar", base, width, marker: { color }, textposition: "none" };
    }
    default: {
      const style = {
        textposition: TEXT_SIDES[layer.align ?? "center"],
        textfont: { color, size: 11 },
      };
      return { ...shared, ...style, mode: "text", hoverinfo: layer.opens ? "none" : "skip" };
    }
  }
}

function heatOf({ values, rows, columns, limits, colours, scale }) {
  const n = columns.length;
  const z = rows.map((_, row) => Array.from(values.subarray(row * n, (row + 1) * n)));
  const [rowNames, columnNames] = [escapedAll(rows), escapedAll(columns)];
  return {
    type: "heatmap",
    z,
    text: z.map((own, i) => own.map((v, j) => `${rowNames[i]}<br>${columnNames[j]}: ${number(v)}`)),
    ...{ hoverinfo: "text", zmin: limits[0], zmax: limits[1] },
    colorscale: colours.map((colour, i) => [i / (colours.length - 1), colour]),
    colorbar: {
      title: { text: escaped(scale), side: "right" },
      thickness: 10,
      outlinewidth: 0,
      xpad: 2,
    },
  };
}
