// What Chart.js has no element for: fitted lines, error bars, guides, and the values beside bars.
import { themeColour } from "#page/dom.js";
import { show } from "#page/format.js";

/** @typedef {import("chart.js").Chart} Drawn */

/** In pixels. */
export const GUIDE_ROW = 18;

/** @type {(context: CanvasRenderingContext2D, colour: string, points: number[][]) => void} */
function strokeThrough(context, colour, points) {
  context.strokeStyle = colour;
  context.beginPath();
  points.forEach(([x, y]) => context.lineTo(x, y));
  context.stroke();
}

/** @type {(chart: Drawn, trace: TraceData) => void} */
function drawFit({ ctx, scales }, { colour, fitted }) {
  ctx.save();
  ctx.lineWidth = 6;
  ctx.globalAlpha = 0.22;
  const points = fitted.map(([x, y]) => [scales.x.getPixelForValue(x), scales.y.getPixelForValue(y ?? NaN)]);
  strokeThrough(ctx, colour, points);
  ctx.restore();
}

/** @type {(context: CanvasRenderingContext2D, points: number[][]) => void} */
function drawGuide(context, points) {
  context.setLineDash([4, 3]);
  strokeThrough(context, themeColour("muted"), points);
  context.fillStyle = themeColour("muted");
}

/**
 * Each label has a row of its own above the plot.
 * @type {(chart: Drawn, guides: Labelled[]) => void}
 */
function drawUprightGuides({ ctx, chartArea: { top, bottom }, scales, width }, guides) {
  guides.forEach(({ value, label }, row) => {
    const [x, y] = [scales.x.getPixelForValue(value), top - row * GUIDE_ROW];
    drawGuide(ctx, [
      [x, y],
      [x, bottom],
    ]);
    ctx.fillText(label, Math.max(Math.min(x + 5, width - ctx.measureText(label).width), 0), y - 10, width);
  });
}

/** @type {(chart: Drawn, plot: PlotData) => void} */
function drawLevelGuides({ ctx, chartArea: { left, right, width }, scales }, plot) {
  plot.guidePlaces.forEach(({ along, below }, index) => {
    const { value, label } = plot.y.guides[index];
    const y = scales.y.getPixelForValue(value);
    drawGuide(ctx, [
      [left, y],
      [right, y],
    ]);
    const room = Math.max(width - 10 - ctx.measureText(label).width, 0);
    ctx.fillText(label, left + 5 + along * room, y + (below ? 9 : -7), width - 10);
  });
}

/** @type {(chart: Drawn, plot: PlotData, index: number) => void} */
function annotate(chart, plot, index) {
  const { ctx, scales } = chart;
  const { colour, points } = plot.traces[index];
  const marks = chart.getDatasetMeta(index).data;
  const pixel = (/** @type {number} */ value) => (plot.bars ? scales.x : scales.y).getPixelForValue(value);
  points.forEach(([category, value, , spread], place) => {
    const { x, y } = marks[plot.bars ? category : place];
    if (spread) {
      const [low, high] = spread.map(pixel);
      const whisker = [
        [-4, low],
        [4, low],
        [0, low],
        [0, high],
        [-4, high],
        [4, high],
      ];
      const path = whisker.map(([aside, at]) => (plot.bars ? [at, y + aside] : [x + aside, at]));
      strokeThrough(ctx, plot.bars ? themeColour("ink") : colour, path);
    }
    if (plot.bars && value !== null) {
      ctx.fillStyle = themeColour("ink");
      ctx.fillText(show(value, plot.y.unit), pixel(Math.max(spread?.[1] ?? value, 0)) + 6, y);
    }
  });
}

/** @type {(plot: PlotData) => import("chart.js").Plugin} */
export function extras(plot) {
  /** @type {(chart: Drawn) => number[]} */
  const visible = (chart) => [...plot.traces.keys()].filter((index) => chart.isDatasetVisible(index));
  return {
    id: "extras",
    beforeDatasetsDraw(chart) {
      visible(chart).forEach((index) => drawFit(chart, plot.traces[index]));
    },
    afterDatasetsDraw(chart) {
      chart.ctx.save();
      Object.assign(chart.ctx, {
        font: `12px ${Chart.defaults.font.family}`,
        textBaseline: "middle",
        lineWidth: 1,
      });
      visible(chart).forEach((index) => annotate(chart, plot, index));
      drawUprightGuides(chart, (plot.bars ? plot.y : plot.x).guides);
      drawLevelGuides(chart, plot);
      chart.ctx.restore();
    },
  };
}
