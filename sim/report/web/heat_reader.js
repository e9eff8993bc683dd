// The place on a heat map that the reader is looking at, by pointer, finger or key.
import { element } from "#page/dom.js";
import { clamp } from "#page/format.js";
import { describeBin } from "#page/heat_tooltip.js";
import { Tooltip } from "#page/tooltip.js";

export class HeatReader {
  /**
   * @param {HTMLElement} holder of the map's canvas
   * @param {import("#page/viewport.js").Viewport} view
   */
  constructor(holder, view) {
    this.view = view;
    this.cursor = holder.appendChild(element("div", { className: "cursor", hidden: true }));
    this.tooltip = new Tooltip(holder);
    /** @type {[number, number]} in shares of the view */
    this.point = [0.5, 0.5];
    /** @type {import("#page/heat_picture.js").HeatPicture | undefined} */
    this.picture = undefined;
    /** @type {LayerName} */
    this.layer = "largest";
  }

  /** The cell that gives the bin at the point its colour, where one does and it is in view. */
  cell() {
    const { picture, view, layer } = this;
    if (!picture || (layer !== "largest" && layer !== "busiest")) {
      return view.cellAt(...this.point);
    }
    const { grid, down, across } = picture;
    const { row, column } = picture.binAt(...this.point);
    const largest = grid.largestCell(
      grid.largestBox(grid.layers.largest, down.boxes(row), across.boxes(column)),
    );
    const rank = layer === "busiest" ? grid.busiest(down.boxes(row)).rank : largest.rank;
    return {
      rank: clamp(rank, view.ranks[0], view.ranks[1] - 1),
      step: clamp(largest.step, view.steps[0], view.steps[1] - 1),
    };
  }

  /** @type {(columns: number, rows: number) => void} of bins */
  step(columns, rows) {
    if (this.picture) {
      const { down, across } = this.picture;
      const { row, column } = this.picture.binAt(...this.point);
      /** @type {(bins: import("#page/heat_grid.js").Bins, bin: number, span: Span) => number} */
      const middle = (bins, bin, [begin, end]) =>
        clamp((bins.edge(clamp(bin, 0, bins.count - 1) + 0.5) - begin) / (end - begin), 0, 1);
      this.point = [
        middle(across, column + columns, this.view.steps),
        middle(down, row + rows, this.view.ranks),
      ];
    }
  }

  /** @param {boolean} withCursor for those who have no pointer to see */
  show(withCursor) {
    if (this.picture) {
      const { left, top, width, height } = this.picture.area;
      const [x, y] = [left + this.point[0] * width, top + this.point[1] * height];
      this.tooltip.show(describeBin(this.picture, this.picture.binAt(...this.point)), x, y);
      Object.assign(this.cursor.style, { left: `${x}px`, top: `${y}px` });
      this.cursor.hidden = !withCursor;
    }
  }

  hide() {
    this.tooltip.hide();
    this.cursor.hidden = true;
  }
}
