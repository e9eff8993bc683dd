// A heat map's boxes, and their pooling into the bins that a screen has room for.
import { unpack } from "#page/unpack.js";

/** The bins along one axis. Each holds the same number of boxes, but for the last. */
export class Bins {
  /**
   * @param {Span} view in cells
   * @param {number} boxSize in cells
   * @param {number} cells on the whole axis
   * @param {number} most bins
   */
  constructor(view, boxSize, cells, most) {
    this.boxSize = boxSize;
    this.allCells = cells;
    this.first = Math.floor(view[0] / boxSize);
    this.end = Math.ceil(view[1] / boxSize);
    this.size = Math.ceil((this.end - this.first) / Math.max(most, 1));
    this.count = Math.ceil((this.end - this.first) / this.size);
    /** @type {Span} */
    this.extent = [this.first * boxSize, Math.min(this.end * boxSize, cells)];
  }

  /** @type {(bin: number) => Span} */
  boxes(bin) {
    return [this.first + bin * this.size, Math.min(this.first + (bin + 1) * this.size, this.end)];
  }

  /** @type {(bin: number) => Span} */
  cells(bin) {
    const [begin, end] = this.boxes(bin);
    return [begin * this.boxSize, Math.min(end * this.boxSize, this.allCells)];
  }

  /**
   * Where a bin begins on the axis. All are drawn equally large, so that a short last one cannot vanish.
   * @param {number} bin
   */
  edge(bin) {
    return this.extent[0] + (bin / this.count) * (this.extent[1] - this.extent[0]);
  }

  /** @param {number} position on the axis */
  at(position) {
    const share = (position - this.extent[0]) / (this.extent[1] - this.extent[0]);
    return Math.min(Math.floor(Math.max(share, 0) * this.count), this.count - 1);
  }
}

export class HeatGrid {
  /** @param {HeatMapData} map */
  static async load(map) {
    const layers = Object.entries(map.layers).map(async ([name, text]) => [name, await unpack(text)]);
    return new HeatGrid(map, Object.fromEntries(await Promise.all(layers)));
  }

  /**
   * @param {HeatMapData} map
   * @param {Layers<Float64Array>} layers
   */
  constructor(map, layers) {
    this.map = map;
    this.layers = layers;
    this.columns = Math.ceil(map.steps / map.boxSteps);
  }

  /**
   * The box with the largest value, or the first if none has one.
   * @type {(values: Float64Array, rows: Span, columns: Span) => number}
   */
  largestBox(values, rows, columns) {
    let found = rows[0] * this.columns + columns[0];
    let largest = -Infinity;
    for (let row = rows[0]; row < rows[1]; row++) {
      for (let box = row * this.columns + columns[0]; box < row * this.columns + columns[1]; box++) {
        if (values[box] > largest) {
          largest = values[box];
          found = box;
        }
      }
    }
    return found;
  }

  /** @param {number} box */
  largestCell(box) {
    const { boxRanks, boxSteps } = this.map;
    const place = this.layers.place?.[box] ?? 0;
    return {
      rank: Math.floor(box / this.columns) * boxRanks + Math.floor(place / boxSteps),
      step: (box % this.columns) * boxSteps + (place % boxSteps),
    };
  }

  /** @param {Span} rows */
  busiest([begin, end]) {
    const totals = this.layers.largestTotal;
    // Rounded totals may tie with that of the rank which is known to be the busiest of all.
    const known = Math.floor(this.map.landmarks[0].rank / this.map.boxRanks);
    let row = known >= begin && known < end ? known : begin;
    for (let other = begin; other < end; other++) {
      row = totals[other] > totals[row] || Number.isNaN(totals[row]) ? other : row;
    }
    return { row, rank: row * this.map.boxRanks + (this.layers.busiestRank?.[row] ?? 0), total: totals[row] };
  }

  /** @type {(rows: Span, columns: Span) => number} */
  mean(rows, columns) {
    const { ranks, steps, boxRanks, boxSteps } = this.map;
    const values = this.layers.mean ?? this.layers.largest;
    let mean = NaN;
    let cells = 0;
    for (let row = rows[0]; row < rows[1]; row++) {
      for (let column = columns[0]; column < columns[1]; column++) {
        const value = values[row * this.columns + column];
        if (!Number.isNaN(value)) {
          const weight =
            Math.min(boxRanks, ranks - row * boxRanks) * Math.min(boxSteps, steps - column * boxSteps);
          cells += weight;
          mean = cells === weight ? value : mean * (1 - weight / cells) + value * (weight / cells);
        }
      }
    }
    return mean;
  }

  /** @type {(layer: LayerName, rows: Span, columns: Span) => number} */
  value(layer, rows, columns) {
    if (layer === "mean") {
      return this.mean(rows, columns);
    }
    const values = this.layers[layer] ?? this.layers.largest;
    if (layer === "busiest") {
      const { row } = this.busiest(rows);
      return values[this.largestBox(values, [row, row + 1], columns)];
    }
    return values[this.largestBox(values, rows, columns)];
  }

  /**
   * A value for each bin, row after row.
   * @type {(layer: LayerName, down: Bins, across: Bins) => Float64Array}
   */
  pool(layer, down, across) {
    return new Float64Array(down.count * across.count).map((_, bin) =>
      this.value(layer, down.boxes(Math.floor(bin / across.count)), across.boxes(bin % across.count)),
    );
  }
}
