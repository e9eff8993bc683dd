// Line, scatter and bar charts. plot.cpp has chosen their ends, ticks and styles.
import { card, element, themeColour } from "#page/dom.js";
import { show } from "#page/format.js";
import { extras, GUIDE_ROW } from "#page/plot_extras.js";
import { Tooltip } from "#page/tooltip.js";

/** @typedef {import("chart.js").ChartConfiguration} Configuration */

const MARKERS = /** @type {const} */ (["circle", "circle", "rect", "triangle", "rectRot"]);

const TOOLTIP_LINES = 12;

// In pixels.
const CATEGORY_WIDTH = 18;
const LETTER_WIDTH = 6.5;

/**
 * In lines that leave most of a narrow chart to its bars.
 * @type {(label: string, chartWidth: number) => string[]}
 */
function wrapped(label, chartWidth) {
  const letters = Math.max(Math.floor(chartWidth / 3 / LETTER_WIDTH), 1);
  return label.match(new RegExp(String.raw`\S.{0,${letters - 1}}(?=\s|$)|\S{1,${letters}}`, "gu")) ?? [];
}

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
      maxRotation: categories.length ? 90 : 0,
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
      layout: { padding: { right: 60, top: GUIDE_ROW * plot.y.guides.length } },
      scales: {
        x: scaleOf(plot.y),
        y: {
          ...categories,
          ticks: {
            color: () => themeColour("ink"),
            autoSkip: false,
            callback(_, index) {
              return wrapped(plot.x.ticks[index].label, this.chart.width);
            },
          },
        },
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
      datasets: plot.traces.map(({ colour, joined, dashes, marker, swell, points }, place) => ({
        order: -place,
        data: points.map(([x, y]) => ({ x, y: y ?? NaN })),
        showLine: joined,
        borderColor: colour,
        backgroundColor: colour,
        borderWidth: (marker ? 2 : 1.5) + swell,
        borderDash: dashes,
        borderJoinStyle: "round",
        clip: 8,
        pointStyle: MARKERS[marker],
        // A curve's point is marked only where no line would show it.
        pointRadius: points.map((_, index) => {
          const alone = (points[index - 1]?.[1] ?? points[index + 1]?.[1] ?? null) === null;
          return marker || alone ? (points.length === 1 ? 5 : 3) : 0;
        }),
      })),
    },
    options: {
      layout: { padding: { top: GUIDE_ROW * plot.x.guides.length } },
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

/**
 * Shows what Chart.js would, whose own tooltip ends at the canvas.
 * @type {(frame: HTMLElement) => import("chart.js").Plugin}
 */
function tooltipIn(frame) {
  const tooltip = new Tooltip(frame);
  return {
    id: "pageTooltip",
    afterEvent({ canvas, tooltip: model }) {
      if (!model?.getActiveElements().length) {
        tooltip.hide();
        return;
      }
      const lines = model.body.flatMap((item) => item.lines).slice(0, TOOLTIP_LINES);
      const [inner, outer] = [canvas, frame].map((part) => part.getBoundingClientRect());
      tooltip.show(
        [element("b", {}, model.title), ...lines.map((line) => element("div", {}, [line]))],
        inner.left - outer.left + model.caretX,
        inner.top - outer.top + model.caretY,
      );
    },
  };
}

/** @type {(plot: PlotData, parent: HTMLElement) => void} */
export function drawPlot(plot, parent) {
  const canvas = element("canvas", { role: "img", ariaLabel: plot.title });
  const holder = element("div", { className: "plot" }, [canvas]);
  const categories = plot.x.categories.length;
  if (plot.bars) {
    const lines = Math.max(...plot.x.ticks.map(({ label }) => wrapped(label, parent.clientWidth).length));
    holder.style.minHeight = `${70 + categories * (8 + Math.max(20 * plot.traces.length, 15 * lines))}px`;
  } else if (categories > 0) {
    // Their labels may stand upright, and a narrow window scrolls.
    holder.style.minWidth = `${70 + CATEGORY_WIDTH * categories}px`;
    holder.style.minHeight = `${categories > 8 ? 440 : 300}px`;
  }
  const frame = card(plot, [element("div", { className: "plot-scroller" }, [holder])]);
  parent.append(frame);
  const chart = new Chart(canvas, {
    ...(plot.bars ? barChart(plot) : lineChart(plot)),
    plugins: [extras(plot), tooltipIn(frame)],
  });
  holder.parentElement?.before(legendOf(plot, chart));
}
