// A figure in the page. It is drawn when it comes into view, answers clicks, and can be saved.

import { go } from "report/address.js";
import { button, download, element, onLeave } from "report/dom.js";
import { gridOf, plotOf, withLegend } from "report/plotting.js";
import { once } from "report/study.js";
import { importLibrary } from "report/unpack.js";

const SAVED_WIDTHS = { wide: 1000, half: 520 }; // pixels, whatever the screen
const PNG_SCALE = 3;
const CONFIG = { displayModeBar: false, showTips: false };

export const loadPlotly = once(() => importLibrary("plotly").then(() => window.Plotly));

/** `controls` are further elements for its heading. */
export function figureBlock(figure, controls = []) {
  const plot = element("div", { className: "plot", role: "img", ariaLabel: figure.title });
  // A guess until it is laid out, so that Back can return to the same place on the page.
  plot.style.height = `${gridOf(figure, Math.min(innerWidth, SAVED_WIDTHS.wide)).height}px`;
  const saving = ["svg", "png"].map((format) =>
    button(format.toUpperCase(), () => save(figure, format), "Save this figure"),
  );
  keepDrawn(plot, figure);
  return element(
    "figure",
    { id: `figure-${figure.name}`, className: figure.wide ? "wide" : "" },
    element("header", {}, element("h3", {}, figure.title), element("div", {}, controls, saving)),
    figure.legend?.length && element("ul", { className: "legend" }, figure.legend.map(keyOf)),
    plot,
    element("figcaption", {}, figure.reading),
  );
}

function keyOf([name, colour]) {
  return element("li", {}, element("i", { style: `background: ${colour}` }), name);
}

function keepDrawn(plot, figure) {
  let [inView, drawnWidth] = [false, 0];

  async function update() {
    const width = plot.clientWidth;
    if (!width) return;
    plot.style.height = `${gridOf(figure, width).height}px`;
    if (!inView || width === drawnWidth) return;
    drawnWidth = width;
    const Plotly = await loadPlotly();
    if (!plot.isConnected) return;
    const { data, layout, layers } = plotOf(figure, width);
    await Plotly.newPlot(plot, data, layout, CONFIG);
    if (plot.on) answerClicks(plot, layers);
  }

  const visibility = new IntersectionObserver(
    (entries) => {
      inView = entries.at(-1).isIntersecting;
      update();
    },
    { rootMargin: "200px" },
  );
  // A frame later, as changing the height from within the observer would call it again.
  const size = new ResizeObserver(() => requestAnimationFrame(update));
  for (const observer of [visibility, size]) observer.observe(plot);
  onLeave(() => {
    for (const observer of [visibility, size]) observer.disconnect();
    window.Plotly?.purge(plot);
  });
}

function answerClicks(plot, layers) {
  const cardOf = ({ points: [point] }) => {
    const { kind, opens, keys } = layers[point.curveNumber];
    return opens && { view: opens, id: keys[kind === "heat" ? point.y : point.pointNumber] };
  };
  plot.on("plotly_hover", (event) => plot.classList.toggle("opens", Boolean(cardOf(event))));
  plot.on("plotly_unhover", () => plot.classList.remove("opens"));
  plot.on("plotly_click", (event) => cardOf(event) && go(cardOf(event)));
}

async function save(figure, format) {
  const Plotly = await loadPlotly();
  const plot = plotOf(figure, SAVED_WIDTHS[figure.wide ? "wide" : "half"]);
  const saved = withLegend(plot, figure.legend ?? []);
  const { width, height } = saved.layout;
  const scale = format === "png" ? PNG_SCALE : 1;
  download(
    `${figure.name}.${format}`,
    await Plotly.toImage(saved, { format, width, height, scale }),
  );
}
