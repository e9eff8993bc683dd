// The part of a heat map that is shown.
import { clamp } from "#page/format.js";

const RANKS_AROUND = 32;

/** @type {(begin: number, size: number, all: number) => Span} */
function fit(begin, size, all) {
  const whole = clamp(Math.round(size), 1, all);
  const first = clamp(Math.round(begin), 0, all - whole);
  return [first, first + whole];
}

export class Viewport {
  /**
   * @param {HeatMapData} map
   * @param {() => void} onChange
   */
  constructor(map, onChange) {
    this.map = map;
    this.onChange = onChange;
    /** @type {Span} */
    this.steps = [0, map.steps];
    /** @type {Span} */
    this.ranks = [0, map.ranks];
    /** @type {number | undefined} the rank that the reader went to */
    this.marked = undefined;
  }

  get isWhole() {
    return (
      this.steps[1] - this.steps[0] === this.map.steps && this.ranks[1] - this.ranks[0] === this.map.ranks
    );
  }

  /** @param {number} rank */
  hasRank(rank) {
    return rank >= this.ranks[0] && rank < this.ranks[1];
  }

  /** @type {(steps: number[], ranks: number[]) => void} */
  show(steps, ranks) {
    this.steps = fit(steps[0], steps[1] - steps[0], this.map.steps);
    this.ranks = fit(ranks[0], ranks[1] - ranks[0], this.map.ranks);
    this.onChange();
  }

  reset() {
    this.marked = undefined;
    this.show([0, this.map.steps], [0, this.map.ranks]);
  }

  /** @param {number} rank */
  showRank(rank) {
    this.marked = rank;
    const around = Math.max(RANKS_AROUND, 8 * this.map.boxRanks);
    this.show([0, this.map.steps], [rank - around, rank + around]);
  }

  /** @type {(across: number, down: number) => Cell} from shares of the view */
  cellAt(across, down) {
    /** @type {(span: Span, share: number) => number} */
    const at = ([begin, end], share) => Math.min(Math.floor(begin + share * (end - begin)), end - 1);
    return { step: at(this.steps, across), rank: at(this.ranks, down) };
  }

  /**
   * The cell stays at the point, which is given in shares of the view. An axis with far fewer cells than the other
   * waits for it, so that 32 steps are not gone before a million ranks are down to a few.
   * @param {number} factor above 1 zooms out
   */
  zoom(factor, across = 0.5, down = 0.5, cell = this.cellAt(across, down)) {
    const sizes = [this.steps, this.ranks].map(([begin, end]) => end - begin);
    const all = [this.map.steps, this.map.ranks];
    const [steps, ranks] = [
      [cell.step, across],
      [cell.rank, down],
    ].map(([held, share], axis) => {
      const waits = factor < 1 && sizes[axis] * 8 < sizes[1 - axis];
      const size = clamp(
        waits ? sizes[axis] : (factor < 1 ? Math.floor : Math.ceil)(sizes[axis] * factor),
        1,
        all[axis],
      );
      const first = held - Math.min(Math.floor(share * size), size - 1);
      return [first, first + size];
    });
    this.show(steps, ranks);
  }

  /** By shares of the view, from where it was. */
  pan(across = 0, down = 0, from = { steps: this.steps, ranks: this.ranks }) {
    /** @type {(span: Span, share: number) => number[]} */
    const shifted = (span, share) =>
      span.map((end) => end + Math.sign(share) * Math.ceil(Math.abs(share) * (span[1] - span[0])));
    this.show(shifted(from.steps, across), shifted(from.ranks, down));
  }
}
