// Paints one view of a heat map between Chart.js's axes, with the ranks' classes and totals beside it.
import { css } from "#page/colour_scale.js";
import { element, themeColour } from "#page/dom.js";
import { clamp, showCell } from "#page/format.js";
import { Bins } from "#page/heat_grid.js";

/** @typedef {import("#page/colour_scale.js").ColourScale} ColourScale */

// In pixels.
const LEAST_BIN = 1.75;
/** From this height, a box of many ranks shows where in it the one lies that it knows by name. */
const OPEN_BOX = 12;
const STRIP = 8;
const GAP = 8;

export class HeatPicture {
  /**
   * @param {import("#page/heat_grid.js").HeatGrid} grid
   * @param {{ steps: Span, ranks: Span }} view
   * @param {import("chart.js").ChartArea} area
   */
  constructor(grid, { steps, ranks }, area) {
    const { map } = grid;
    this.grid = grid;
    this.view = { steps, ranks };
    this.area = area;
    this.down = new Bins(ranks, map.boxRanks, map.ranks, Math.floor(area.height / LEAST_BIN));
    this.across = new Bins(steps, map.boxSteps, map.steps, Math.floor(area.width / LEAST_BIN));
  }

  /** @param {number} step */
  x(step) {
    const [begin, end] = this.view.steps;
    return this.area.left + ((step - begin) / (end - begin)) * this.area.width;
  }

  /** @param {number} rank */
  y(rank) {
    const [begin, end] = this.view.ranks;
    return this.area.top + ((rank - begin) / (end - begin)) * this.area.height;
  }

  /**
   * The bin at a point, which is given in shares of the view.
   * @type {(acrossShare: number, downShare: number) => { row: number, column: number }}
   */
  binAt(acrossShare, downShare) {
    const { steps, ranks } = this.view;
    return {
      row: this.down.at(ranks[0] + downShare * (ranks[1] - ranks[0])),
      column: this.across.at(steps[0] + acrossShare * (steps[1] - steps[0])),
    };
  }

  get hasOpenBoxes() {
    return this.grid.map.boxRanks > 1 && this.y(this.grid.map.boxRanks) - this.y(0) >= OPEN_BOX;
  }

  /**
   * Returns the scale, widened to what is in view.
   * @type {(context: CanvasRenderingContext2D, layer: LayerName, ofWhole: ColourScale) => ColourScale}
   */
  paint(context, layer, ofWhole) {
    const { down, across, area } = this;
    const opened = this.hasOpenBoxes && (layer === "largest" || layer === "busiest");
    const values = this.grid.pool(layer, down, across);
    const ground = opened ? this.grid.pool("mean", down, across) : values;
    const scale = ofWhole.covering([values, ground]);
    const pixels = new ImageData(across.count, down.count);
    pixels.data.fill(255);
    ground.forEach((value, bin) => pixels.data.set(scale.colour(value), 4 * bin));
    const image = element("canvas", { width: across.count, height: down.count });
    image.getContext("2d")?.putImageData(pixels, 0, 0);

    context.save();
    context.beginPath();
    context.rect(area.left, area.top, area.width, area.height);
    context.clip();
    context.imageSmoothingEnabled = false;
    const [left, right] = across.extent.map((step) => this.x(step));
    const [top, bottom] = down.extent.map((rank) => this.y(rank));
    context.drawImage(image, left, top, right - left, bottom - top);
    if (opened) {
      this.paintNamedRanks(context, layer, scale);
    }
    context.restore();
    return scale;
  }

  /** @type {(context: CanvasRenderingContext2D, layer: LayerName, scale: ColourScale) => void} */
  paintNamedRanks(context, layer, scale) {
    const { grid, down, across } = this;
    const height = Math.max(this.y(1) - this.y(0), 3);
    for (let row = 0; row < down.count; row++) {
      const rows = down.boxes(row);
      for (let column = 0; column < across.count; column++) {
        const columns = across.boxes(column);
        const { rank } =
          layer === "busiest"
            ? grid.busiest(rows)
            : grid.largestCell(grid.largestBox(grid.layers.largest, rows, columns));
        const [left, right] = [column, column + 1].map((bin) => Math.round(this.x(across.edge(bin))));
        context.fillStyle = css(scale.colour(grid.value(layer, rows, columns)));
        context.fillRect(left, Math.round(this.y(rank + 0.5) - height / 2), right - left, height);
      }
    }
  }

  /** @type {(context: CanvasRenderingContext2D, margin: number) => void} */
  paintMargin(context, margin) {
    const { grid, down, area } = this;
    const { largestTotal, meanTotal = largestTotal, rankClass } = grid.layers;
    const left = area.right + GAP + (rankClass ? STRIP + GAP / 2 : 0);
    const width = area.right + margin - left;
    const most = grid.busiest([0, largestTotal.length]).total;
    const least = meanTotal.reduce((low, total) => (total < low ? total : low), 0);
    const length = (/** @type {number} */ total) => (width * (total - least)) / (most - least);
    context.save();
    context.fillStyle = themeColour("sunk");
    context.fillRect(left, area.top, width, area.height);
    const accent = themeColour("accent");
    for (let bin = 0; bin < down.count; bin++) {
      const rows = down.boxes(bin);
      const [top, bottom] = [bin, bin + 1].map((edge) =>
        Math.round(clamp(this.y(down.edge(edge)), area.top, area.bottom)),
      );
      const totals = meanTotal.subarray(...rows).filter((total) => !Number.isNaN(total));
      context.fillStyle = accent;
      context.fillRect(
        left,
        top,
        length(totals.reduce((sum, total) => sum + total / totals.length, 0)),
        bottom - top,
      );
      context.globalAlpha = 0.5;
      context.fillRect(left, top, length(grid.busiest(rows).total), bottom - top);
      context.globalAlpha = 1;
      const classes =
        rankClass
          ?.subarray(...rows)
          .filter((index) => index >= 0)
          .sort() ?? [];
      if (classes.length > 0) {
        context.fillStyle = grid.map.palette[classes[classes.length >> 1]];
        context.fillRect(area.right + GAP, top, STRIP, bottom - top);
      }
    }
    Object.assign(context, {
      font: `12px ${Chart.defaults.font.family}`,
      textAlign: "right",
      textBaseline: "top",
    });
    context.fillStyle = themeColour("muted");
    context.fillText(
      showCell(most, { ...grid.map, digits: 3 }),
      left + width,
      area.bottom + 11,
      margin - GAP,
    );
    context.fillStyle = themeColour("ink");
    context.fillText(margin < 80 ? "total" : "rank's total", left + width, area.bottom + 33);
    context.restore();
  }
}
