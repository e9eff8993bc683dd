// A heat map's card: its controls, axes, named ranks and tooltip.
import { ColourScale } from "#page/colour_scale.js";
import { card, element, segmented } from "#page/dom.js";
import { clamp, show, showSpan } from "#page/format.js";
import { HeatGrid } from "#page/heat_grid.js";
import { HeatPicture, TOTALS_WIDTH } from "#page/heat_picture.js";
import { describeBin } from "#page/heat_tooltip.js";
import { axisStyle } from "#page/plot.js";
import { followGestures, sharesOf, Viewport } from "#page/viewport.js";

// In pixels.
const LANDMARK_WIDTH = 112;
const LANDMARK_HEIGHT = 34;
const NARROW = 700;

// Shares of the values.
const TAIL = 0.01;
const WIDE_TAIL = 0.15;

/** @type {Record<LayerName, string>} */
const MEANINGS = {
  largest: "the largest load",
  busiest: "the load of the rank with the largest total",
  mean: "the mean load",
  error: "the largest error",
};

/**
 * @param {string} label
 * @param {() => Span} view
 */
function cellAxis(label, view) {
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

class HeatMap {
  /** @param {HeatGrid} grid */
  constructor(grid) {
    this.grid = grid;
    this.layer = grid.map.firstLayer;
    this.usualRange = true;
    /** @type {ColourScale | undefined} */
    this.scale = undefined;
    /** @type {HeatPicture | undefined} */
    this.picture = undefined;
    this.view = new Viewport(grid.map, () => this.update());
    this.canvas = element("canvas", { role: "img", ariaLabel: "Load by rank and step" });
    this.surface = element("div", {
      className: "surface",
      tabIndex: 0,
      ariaLabel: "Heat map: + and - zoom, arrows pan",
    });
    this.tooltip = element("div", { className: "tooltip", role: "tooltip", hidden: true });
    this.legend = element("div", { className: "colours" });
    this.status = element("span", { className: "view", role: "status" });
    this.reset = element("button", { onclick: () => this.view.reset() }, ["Reset"]);
    this.landmarks = grid.map.landmarks
      .toSorted((one, other) => one.rank - other.rank)
      .map(({ rank, reason }) => ({
        rank,
        button: element("button", { className: "landmark", onclick: () => this.view.showRank(rank) }, [
          `rank ${rank}`,
          element("small", {}, [reason]),
        ]),
      }));
  }

  /** @param {HTMLElement} placeholder */
  mount(placeholder) {
    const buttons = this.landmarks.map(({ button }) => button);
    const caption =
      "Drag to zoom, shift-drag to pan, double-click to reset. After a click, the wheel and the keys work too." +
      (this.grid.layers.rankClass ? " The coloured strip gives the ranks' class." : "");
    placeholder.replaceWith(
      card({ title: "", caption, wide: true }, [
        this.controls(),
        element("div", { className: "heat" }, [this.canvas, this.surface, ...buttons, this.tooltip]),
        element("div", { className: "tools" }, [this.legend, this.status]),
      ]),
    );
    followGestures(this.surface, this.view);
    this.surface.onpointermove = (event) => this.hover(event);
    this.surface.onpointerleave = () => (this.tooltip.hidden = true);
    const padding = (/** @type {{ chart: { width: number } }} */ { chart }) => ({
      top: 8,
      right: TOTALS_WIDTH + (chart.width < NARROW ? 0 : LANDMARK_WIDTH),
    });
    this.chart = new Chart(this.canvas, {
      type: "scatter",
      data: { datasets: [] },
      options: {
        events: [],
        layout: { padding },
        scales: {
          x: cellAxis("step", () => this.view.steps),
          y: { ...cellAxis("rank", () => this.view.ranks), reverse: true },
        },
      },
      plugins: [{ id: "heat", afterDraw: (chart) => this.draw(chart) }],
    });
  }

  controls() {
    const { map, layers } = this.grid;
    /** @type {[LayerName, string][]} */
    const names = [
      ["largest", "Largest"],
      ["busiest", "Busiest rank"],
      ["mean", "Mean"],
      ["error", "Error"],
    ];
    const rank = element("input", {
      type: "number",
      min: "0",
      max: String(map.ranks - 1),
      placeholder: "Go to rank",
      ariaLabel: "Go to rank",
    });
    rank.onchange = () => rank.value && rank.reportValidity() && this.view.showRank(rank.valueAsNumber);
    /** @type {(change: { layer: LayerName } | { usualRange: boolean }) => void} */
    const recolour = (change) => Object.assign(this, change, { scale: undefined }).update();
    return element("div", { className: "tools" }, [
      segmented(
        names.filter(([name]) => name !== "error" || layers.error),
        this.layer,
        (layer) => recolour({ layer }),
      ),
      segmented(
        [
          ["usual", "Usual range"],
          ["full", "Full range"],
        ],
        "usual",
        (range) => recolour({ usualRange: range === "usual" }),
      ),
      element("span", { className: "spacer" }),
      rank,
      element("div", { className: "segmented" }, [
        element("button", { ariaLabel: "Zoom in", onclick: () => this.view.zoom(0.5) }, ["+"]),
        element("button", { ariaLabel: "Zoom out", onclick: () => this.view.zoom(2) }, ["−"]),
        this.reset,
      ]),
    ]);
  }

  update() {
    this.tooltip.hidden = true;
    this.chart?.update();
  }

  /**
   * Made from the whole map, so that a colour keeps its meaning while the reader zooms.
   * @param {import("chart.js").ChartArea} area
   */
  chooseScale(area) {
    const { grid, layer } = this;
    const { down, across } = new HeatPicture(
      grid,
      { steps: [0, grid.map.steps], ranks: [0, grid.map.ranks] },
      area,
    );
    const tail = this.usualRange ? TAIL : 0;
    const forOneRank = this.usualRange && layer === "busiest" && down.count < grid.map.ranks;
    const scale = new ColourScale(grid.pool(layer, down, across), forOneRank ? WIDE_TAIL : tail);
    if (forOneRank) {
      // A rank is often the busiest of its patch for one spike, and these must not dim the one that is always slow.
      const { row } = grid.busiest([0, grid.layers.largestTotal.length]);
      const course = (grid.layers.busiest ?? grid.layers.largest).subarray(
        row * grid.columns,
        (row + 1) * grid.columns,
      );
      scale.high = Math.max(scale.high, new ColourScale(course, WIDE_TAIL).high);
    }
    const finest = (layer === "error" ? grid.layers.error : grid.layers.mean) ?? grid.layers.largest;
    // Pooled maxima all lie high, and zooming in uncovers what lay under them.
    const { low } = new ColourScale(sampleOf(finest), tail);
    scale.low = low < scale.low ? low : scale.low;
    this.legend.replaceChildren(
      ...scale.legend((value) => show(value, grid.map.unit, layer === "error" ? 2 : grid.map.digits)),
    );
    return scale;
  }

  /** @param {import("chart.js").Chart} chart */
  draw({ ctx, chartArea: area, width }) {
    if (area.width < 1 || area.height < 1) {
      return;
    }
    const picture = (this.picture = new HeatPicture(this.grid, this.view, area));
    this.scale ??= this.chooseScale(area);
    picture.paint(ctx, this.layer, this.scale);
    picture.paintMargin(ctx);
    for (const side of /** @type {const} */ (["left", "top", "width", "height"])) {
      this.surface.style[side] = `${area[side]}px`;
    }
    let free = 0;
    for (const { rank, button } of this.landmarks) {
      button.hidden = width < NARROW || rank < this.view.ranks[0] || rank >= this.view.ranks[1];
      const top = Math.max(picture.y(rank + 0.5) - 9, free);
      Object.assign(button.style, { left: `${area.right + TOTALS_WIDTH}px`, top: `${top}px` });
      free = button.hidden ? free : top + LANDMARK_HEIGHT;
    }
    this.reset.disabled = this.view.isWhole;
    this.status.textContent = this.describe(picture);
  }

  /** @param {HeatPicture} picture */
  describe({ down, across, hasOpenBoxes }) {
    const shown = `${showSpan("rank", this.view.ranks)}, ${showSpan("step", this.view.steps)}`;
    const [ranks, steps] = [down, across].map((bins) => bins.size * bins.boxSize);
    const patch = [ranks > 1 && `${show(ranks)} ranks`, steps > 1 && `${show(steps)} steps`]
      .filter(Boolean)
      .join(" by ");
    if (!patch) {
      return shown;
    }
    const isNamed = hasOpenBoxes && (this.layer === "largest" || this.layer === "busiest");
    return `${shown}; ${MEANINGS[this.layer]} in each ${patch}${isNamed ? ", over their mean" : ""}`;
  }

  /** @param {PointerEvent} event */
  hover(event) {
    const { picture, tooltip } = this;
    tooltip.hidden = !picture || event.buttons !== 0;
    if (picture && !tooltip.hidden) {
      const [across, down] = sharesOf(this.surface, event);
      tooltip.replaceChildren(...describeBin(picture, across, down));
      const { left, top, width, height, bottom } = picture.area;
      const x = left + across * width;
      tooltip.style.left = `${Math.max(across > 0.6 ? x - tooltip.offsetWidth - 14 : x + 14, 0)}px`;
      tooltip.style.top = `${clamp(top + down * height + 14, 0, bottom + 40 - tooltip.offsetHeight)}px`;
    }
  }
}

/**
 * Enough of them to find their low end, without sorting millions. The stride is odd, since rows are often a power
 * of two long.
 * @param {Float64Array} values
 */
function sampleOf(values) {
  const stride = 2 * Math.floor(values.length / 100_000) + 1;
  return new Float64Array(Math.ceil(values.length / stride)).map((_, index) => values[index * stride]);
}

/** @type {(map: HeatMapData, parent: HTMLElement) => Promise<void>} */
export async function drawHeatMap(map, parent) {
  const placeholder = parent.appendChild(element("div", { className: "card wide heat", ariaBusy: "true" }));
  new HeatMap(await HeatGrid.load(map)).mount(placeholder);
}
