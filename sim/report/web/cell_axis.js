import { axisStyle } from "#page/plot.js";

/**
 * An axis of ranks or steps.
 * @param {string} label
 * @param {() => Span} view
 */
export function cellAxis(label, view) {
  const style = axisStyle(label);
  // A tick lies in the middle of its cell.
  const setEnds = (/** @type {import("chart.js").Scale} */ scale) => {
    [scale.min, scale.max] = view().map((end) => end - 0.5);
  };
  return {
    ...style,
    type: /** @type {const} */ ("linear"),
    afterDataLimits: setEnds,
    afterBuildTicks(/** @type {import("chart.js").Scale} */ scale) {
      // Chart.js has widened the axis to round ticks.
      setEnds(scale);
      scale.ticks = scale.ticks.filter(
        ({ value }) => value > scale.min && value < scale.max && Number.isInteger(value),
      );
    },
    grid: { ...style.grid, drawOnChartArea: false },
    ticks: {
      ...style.ticks,
      precision: 0,
      maxRotation: 0,
      callback: (/** @type {unknown} */ value) => String(value),
    },
  };
}
