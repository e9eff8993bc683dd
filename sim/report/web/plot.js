// Line, scatter and bar charts. plot.cpp has chosen their ends, ticks and styles.
import { card, element, themeColour } from "#page/dom.js";
import { show } from "#page/format.js";
import { extras } from "#page/plot_extras.js";

/** @typedef {import("chart.js").ChartConfiguration} Configuration */

const MARKERS = /** @type {const} */ (["circle", "circle", "rect", "triangle", "rectRot"]);

/** @param {string} label */
export function axisStyle(label) {
  // Chart.js calls a function here too, though its types do not say so.
  const ink = /** @type {string} */ (/** @type {unknown} */ (() => themeColour("ink")));
  return {
    title: { display: label !== "", text: label, color: ink },
    grid: { color: () => themeColour("grid"), drawBorder: false, tickLength: 6 },
    ticks: { color: () => themeColour("muted") },
  };
}

/** @param {AxisData} axis */
function scaleOf({ label, log, min, max, ticks, categories }) {
  const style = axisStyle(label);
  /** @type {(value: string | number) => string} */
  const callback = (value) => ticks.find((tick) => tick.value === value)?.label ?? "";
  return {
    ...style,
    type: /** @type {"linear"} */ (log ? "logarithmic" : "linear"),
    min,
    max,
    ticks: {
      ...style.ticks,
      callback,
      autoSkip: categories.length === 0,
      autoSkipPadding: 10,
      maxRotation: categories.length ? 45 : 0,
    },
    afterBuildTicks(/** @type {import("chart.js").Scale} */ scale) {
      scale.ticks = ticks.map(({ value }) => ({ value }));
    },
  };
}

/** @type {(plot: PlotData, trace: TraceData, point: PointData | undefined) => string} */
function describe(plot, { label }, point) {
  const [, value, note, spread] = point ?? [];
  const range = spread && `${show(spread[0], plot.y.unit)} to ${show(spread[1], plot.y.unit)}`;
  const details = [range, note].filter(Boolean).join("; ");
  return `${label || plot.y.label}: ${show(value ?? NaN, plot.y.unit)}${details && ` (${details})`}`;
}

/** @type {(plot: PlotData) => Configuration} */
function barChart(plot) {
  /** @type {(trace: TraceData, category: number) => PointData | undefined} */
  const pointAt = (trace, category) => trace.points.find(([x]) => x === category);
  const categories = { ...axisStyle(""), grid: { display: false, drawBorder: false } };
  return {
    type: "bar",
    data: {
      labels: plot.x.ticks.map(({ label }) => label),
      datasets: plot.traces.map((trace) => ({
        data: plot.x.ticks.map(({ value }) => pointAt(trace, value)?.[1] ?? NaN),
        backgroundColor: trace.colour,
        maxBarThickness: 20,
        borderRadius: 2,
      })),
    },
    options: {
      indexAxis: "y",
      layout: { padding: { right: 60, top: plot.y.guides.length > 0 ? 16 : 0 } },
      scales: {
        x: scaleOf(plot.y),
        y: { ...categories, ticks: { color: () => themeColour("ink"), autoSkip: false } },
      },
      plugins: {
        tooltip: {
          callbacks: {
            title: ([item]) => plot.x.categories[item.dataIndex],
            label: ({ datasetIndex: index, dataIndex }) =>
              describe(plot, plot.traces[index], pointAt(plot.traces[index], dataIndex)),
          },
        },
      },
    },
  };
}

/** @type {(plot: PlotData) => Configuration} */
function lineChart(plot) {
  const isCurves = plot.traces.every((trace) => trace.marker === 0);
  /** @type {(x: number) => string} */
  const title = (x) => plot.x.categories[x] ?? `${plot.x.label} ${show(x, plot.x.unit, 4)}`;
  return {
    type: "scatter",
    data: {
      datasets: plot.traces.map(({ colour, joined, dashes, marker, points }) => ({
        data: points.map(([x, y]) => ({ x, y: y ?? NaN })),
        showLine: joined,
        borderColor: colour,
        backgroundColor: colour,
        borderWidth: marker ? 2 : 1.5,
        borderDash: dashes,
        borderJoinStyle: "round",
        clip: 8,
        pointStyle: MARKERS[marker],
        // A curve's point is marked only where no line would show it.
        pointRadius: points.map((_, index) => {
          const alone = (points[index - 1]?.[1] ?? points[index + 1]?.[1] ?? null) === null;
          return marker || alone ? 3 : 0;
        }),
      })),
    },
    options: {
      layout: { padding: { top: plot.x.guides.length > 0 ? 18 : 0 } },
      interaction: { mode: "nearest", axis: isCurves ? "x" : "xy", intersect: false },
      scales: { x: scaleOf(plot.x), y: scaleOf(plot.y) },
      plugins: {
        tooltip: {
          callbacks: {
            title: ([item]) => (item ? title(item.parsed.x) : ""),
            label: ({ datasetIndex: index, dataIndex }) =>
              describe(plot, plot.traces[index], plot.traces[index].points[dataIndex]),
          },
        },
      },
    },
  };
}

/**
 * Outside the canvas, where it can wrap without taking the plot's room. A click hides a series.
 * @type {(plot: PlotData, chart: import("chart.js").Chart) => HTMLElement}
 */
function legendOf(plot, chart) {
  const keys = plot.traces.map(({ label, colour, joined, dashes, marker }, index) => {
    const sample = element("span", { className: "sample" }, [
      ["", "●", "■", "▲", "◆"][plot.bars ? 2 : marker],
    ]);
    sample.style.color = colour;
    if (joined && !plot.bars) {
      const [dash = 1, gap = 0] = dashes;
      sample.style.backgroundImage = `repeating-linear-gradient(90deg, ${colour} 0 ${dash}px, #0000 0 ${dash + gap}px)`;
    }
    const key = element("button", { ariaPressed: "true", hidden: label === "" }, [sample, label]);
    key.onclick = () => {
      chart.setDatasetVisibility(index, !chart.isDatasetVisible(index));
      key.ariaPressed = String(chart.isDatasetVisible(index));
      chart.update();
    };
    return key;
  });
  return element("div", { className: "legend" }, keys);
}

/** @type {(plot: PlotData, parent: HTMLElement) => void} */
export function drawPlot(plot, parent) {
  const canvas = element("canvas", { role: "img", ariaLabel: plot.title });
  const holder = element("div", { className: "plot" }, [canvas]);
  if (plot.bars) {
    holder.style.minHeight = `${70 + plot.x.ticks.length * (8 + 20 * plot.traces.length)}px`;
  }
  parent.append(card(plot, [holder]));
  const chart = new Chart(canvas, {
    ...(plot.bars ? barChart(plot) : lineChart(plot)),
    plugins: [extras(plot)],
  });
  holder.before(legendOf(plot, chart));
}
