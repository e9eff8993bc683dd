// A heat map's card: its axes, colours and named ranks.
import { cellAxis } from "#page/cell_axis.js";
import { ColourScale } from "#page/colour_scale.js";
import { card, element } from "#page/dom.js";
import { show, showCell, showSpan } from "#page/format.js";
import { followGestures } from "#page/gestures.js";
import { controlsOf, Look } from "#page/heat_controls.js";
import { HeatGrid } from "#page/heat_grid.js";
import { HeatPicture } from "#page/heat_picture.js";
import { HeatReader } from "#page/heat_reader.js";

// In pixels.
const TOTALS_WIDTH = 110;
const NARROW_TOTALS_WIDTH = 52;
const LANDMARK_WIDTH = 112;
const LANDMARK_HEIGHT = 34;
const NARROW = 700;

// Shares of the values.
const TAIL = 0.01;
const WIDE_TAIL = 0.15;

/** @type {(map: HeatMapData) => Record<LayerName, string>} */
const meanings = ({ value }) => ({
  largest: `the largest ${value}`,
  busiest: `the ${value} of the rank with the largest total`,
  mean: `the mean ${value}`,
  error: "the largest error",
});

/** @type {(ranks: number, steps: number) => string} such as "4 ranks by 2 steps"; empty for one cell */
const patchOf = (ranks, steps) =>
  [ranks > 1 && `${show(ranks)} ranks`, steps > 1 && `${show(steps)} steps`].filter(Boolean).join(" by ");

/** @param {HeatMapData} map */
function captionOf({ boxRanks, boxSteps, layers }) {
  const box = patchOf(boxRanks, boxSteps);
  return [
    "Drag to zoom, shift-drag to pan, double-click to reset. After a click the wheel, + and − zoom, the arrows",
    "pan, and with shift they read a cell.",
    layers.rankClass && "The coloured strip gives the ranks' class.",
    box && `This page keeps only the largest, the mean and one rank of each ${box};`,
    box && "wavescale decompress --ranks A:B gives every cell.",
  ]
    .filter(Boolean)
    .join(" ");
}

class HeatMap {
  /**
   * @param {HeatGrid} grid
   * @param {Look} look
   */
  constructor(grid, look) {
    this.grid = grid;
    this.look = look;
    this.view = look.view;
    /** @type {Map<string, ColourScale>} by layer and range */
    this.scales = new Map();
    this.canvas = element("canvas", { role: "img", ariaLabel: "Load by rank and step" });
    this.surface = element("div", {
      className: "surface",
      tabIndex: 0,
      ariaLabel: "Heat map: + and - zoom, arrows pan, and with shift they read a cell",
    });
    this.mark = element("div", { className: "mark" });
    this.holder = element("div", { className: "heat" }, [this.canvas, this.mark, this.surface]);
    this.reader = new HeatReader(this.holder, this.view);
    this.legend = element("div", { className: "colours" });
    this.status = element("span", { className: "view", role: "status" });
    this.landmarks = grid.map.landmarks
      .toSorted((one, other) => one.rank - other.rank)
      .map(({ rank, reason }) => ({
        rank,
        button: element("button", { className: "landmark", onclick: () => this.view.showRank(rank) }, [
          `rank ${rank}`,
          element("small", {}, [reason]),
        ]),
      }));
    this.named = element(
      "div",
      { className: "landmarks" },
      this.landmarks.map(({ button }) => button),
    );
  }

  get layer() {
    return this.look.layerOf(this.grid.map);
  }

  /** @param {HTMLElement} placeholder */
  mount(placeholder) {
    placeholder.replaceWith(
      card(
        { title: this.grid.map.title, caption: captionOf(this.grid.map), wide: this.grid.map.title === "" },
        [
          controlsOf(this.grid.map, this.look),
          element("div", { className: "named-heat" }, [this.holder, this.named]),
          element("div", { className: "tools" }, [this.legend, this.status]),
        ],
      ),
    );
    followGestures(this.surface, this.view, this.reader);
    const padding = (/** @type {{ chart: { width: number } }} */ { chart }) => ({
      top: 8,
      right: chart.width < NARROW ? NARROW_TOTALS_WIDTH : TOTALS_WIDTH + LANDMARK_WIDTH,
    });
    const chart = new Chart(this.canvas, {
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
      plugins: [{ id: "heat", afterDraw: (drawn) => this.draw(drawn) }],
    });
    // A hidden map catches up when it is shown.
    const update = () => {
      this.reader.hide();
      if (this.holder.offsetWidth > 0) {
        chart.update();
      }
    };
    this.look.addEventListener("change", update);
    new ResizeObserver(update).observe(this.holder);
  }

  /**
   * Made from the whole map, so that a colour keeps its meaning while the reader zooms.
   * @param {import("chart.js").ChartArea} area
   */
  chooseScale(area) {
    const { grid, layer } = this;
    const [lowest, usual, highest] = grid.map.sharedRange;
    if (lowest !== undefined && layer !== "error") {
      const ends = Float64Array.of(lowest, Number(this.look.usualRange ? usual : highest));
      return Object.assign(new ColourScale(ends, 0), { isFull: !this.look.usualRange });
    }
    const { down, across } = new HeatPicture(
      grid,
      { steps: [0, grid.map.steps], ranks: [0, grid.map.ranks] },
      area,
    );
    const tail = this.look.usualRange ? TAIL : 0;
    const forOneRank = this.look.usualRange && layer === "busiest" && down.count < grid.map.ranks;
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
    return scale;
  }

  /** @param {import("chart.js").Chart} chart */
  draw({ ctx, chartArea: area, width }) {
    if (area.width < 1 || area.height < 1) {
      return;
    }
    const { grid, layer, view } = this;
    const picture = new HeatPicture(grid, view, area);
    Object.assign(this.reader, { picture, layer });
    const colouring = `${layer} ${this.look.usualRange}`;
    const scale = this.scales.get(colouring) ?? this.chooseScale(area);
    this.scales.set(colouring, scale);
    const shown = (/** @type {number} */ value) =>
      layer === "error" ? show(value, grid.map.unit, 2) : showCell(value, grid.map);
    this.legend.replaceChildren(...picture.paint(ctx, layer, scale).legend(shown));
    picture.paintMargin(ctx, width < NARROW ? NARROW_TOTALS_WIDTH : TOTALS_WIDTH);
    for (const side of /** @type {const} */ (["left", "top", "width", "height"])) {
      this.surface.style[side] = `${area[side]}px`;
    }
    const { marked = NaN } = view;
    this.mark.hidden = !view.hasRank(marked);
    Object.assign(this.mark.style, {
      left: `${area.left}px`,
      width: `${area.width}px`,
      top: `${picture.y(marked)}px`,
      height: `${picture.y(1) - picture.y(0)}px`,
    });
    this.placeLandmarks(picture, width >= NARROW);
    this.status.textContent = this.describe(picture);
  }

  /**
   * Beside their rows, as near as they fit; or else in a row below the map.
   * @type {(picture: HeatPicture, beside: boolean) => void}
   */
  placeLandmarks(picture, beside) {
    this.named.classList.toggle("beside", beside);
    this.landmarks.forEach(({ rank, button }) => (button.hidden = beside && !this.view.hasRank(rank)));
    const shown = this.landmarks.filter(({ button }) => !button.hidden);
    let free = 0;
    shown.forEach(({ rank, button }, index) => {
      const last = this.holder.offsetHeight - (shown.length - index) * LANDMARK_HEIGHT;
      const top = Math.min(Math.max(picture.y(rank + 0.5) - 9, free), last);
      Object.assign(button.style, { left: `${picture.area.right + TOTALS_WIDTH}px`, top: `${top}px` });
      free = top + LANDMARK_HEIGHT;
    });
  }

  /** @param {HeatPicture} picture */
  describe({ down, across, hasOpenBoxes }) {
    const { ranks, steps, marked } = this.view;
    const patch = patchOf(down.size * down.boxSize, across.size * across.boxSize);
    const isNamed = hasOpenBoxes && (this.layer === "largest" || this.layer === "busiest");
    return [
      `${showSpan("rank", ranks)}, ${showSpan("step", steps)}`,
      !this.mark.hidden && `rank ${marked} is marked`,
      patch && `${meanings(this.grid.map)[this.layer]} in each ${patch}${isNamed ? ", over their mean" : ""}`,
    ]
      .filter(Boolean)
      .join("; ");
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

/** @type {Map<string, Look>} by the maps' size */
const looks = new Map();

/** @type {(map: HeatMapData, parent: HTMLElement) => Promise<void>} */
export async function drawHeatMap(map, parent) {
  const placeholder = parent.appendChild(element("div", { className: "card wide heat", ariaBusy: "true" }));
  const look = looks.get(`${map.ranks} ${map.steps}`) ?? new Look(map);
  looks.set(`${map.ranks} ${map.steps}`, look);
  new HeatMap(await HeatGrid.load(map), look).mount(placeholder);
}
