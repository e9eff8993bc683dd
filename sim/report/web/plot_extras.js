// What Chart.js has no element for: fitted lines, error bars, guides, and the values beside bars.
import { themeColour } from "#page/dom.js";
import { show } from "#page/format.js";

/** @typedef {import("chart.js").Chart} Drawn */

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

/** @type {(chart: Drawn, guides: Labelled[], upright: boolean) => void} */
function drawGuides({ ctx, chartArea: { left, right, top, bottom }, scales }, guides, upright) {
  ctx.save();
  ctx.setLineDash([4, 3]);
  ctx.fillStyle = themeColour("muted");
  for (const { value, label } of guides) {
    const at = (upright ? scales.x : scales.y).getPixelForValue(value);
    const [start, end] = upright
      ? [
          [at, top],
          [at, bottom],
        ]
      : [
          [left, at],
          [right, at],
        ];
    strokeThrough(ctx, themeColour("muted"), [start, end]);
    const flipped = upright && at > (left + 2 * right) / 3;
    ctx.textAlign = flipped ? "right" : "left";
    ctx.fillText(label, start[0] + (flipped ? -5 : 5), start[1] + (!upright && at < top + 16 ? 9 : -7));
  }
  ctx.restore();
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
      drawGuides(chart, plot.bars ? [] : plot.x.guides, true);
      drawGuides(chart, plot.y.guides, plot.bars);
      chart.ctx.restore();
    },
  };
}
