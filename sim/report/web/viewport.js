// The part of a heat map that is shown, and the gestures that change it.
import { element } from "#page/dom.js";
import { clamp } from "#page/format.js";

/** In pixels. A shorter drag is a click, and one that is shorter along an axis leaves that axis alone. */
const LEAST_DRAG = 6;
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
  }

  get isWhole() {
    return (
      this.steps[1] - this.steps[0] === this.map.steps && this.ranks[1] - this.ranks[0] === this.map.ranks
    );
  }

  /** @type {(steps: number[], ranks: number[]) => void} */
  show(steps, ranks) {
    this.steps = fit(steps[0], steps[1] - steps[0], this.map.steps);
    this.ranks = fit(ranks[0], ranks[1] - ranks[0], this.map.ranks);
    this.onChange();
  }

  reset() {
    this.show([0, this.map.steps], [0, this.map.ranks]);
  }

  /** @param {number} rank */
  showRank(rank) {
    const around = Math.max(RANKS_AROUND, 8 * this.map.boxRanks);
    this.show([0, this.map.steps], [rank - around, rank + around]);
  }

  /**
   * The point that stays in place is given in shares of the view. An axis with far fewer cells than the other
   * waits for it, so that 32 steps are not gone before a million ranks are down to a few.
   * @param {number} factor above 1 zooms out
   */
  zoom(factor, across = 0.5, down = 0.5) {
    const sizes = [this.steps, this.ranks].map(([begin, end]) => end - begin);
    const all = [this.map.steps, this.map.ranks];
    const [steps, ranks] = [this.steps, this.ranks].map(([begin], axis) => {
      const waits = factor < 1 && sizes[axis] * 8 < sizes[1 - axis];
      const size = Math.min(
        waits ? sizes[axis] : (factor < 1 ? Math.floor : Math.ceil)(sizes[axis] * factor),
        all[axis],
      );
      const first = begin + (axis ? down : across) * (sizes[axis] - size);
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

/** @type {(surface: HTMLElement, event: MouseEvent) => number[]} */
export function sharesOf(surface, { clientX, clientY }) {
  const { left, top, width, height } = surface.getBoundingClientRect();
  return [clamp((clientX - left) / width, 0, 1), clamp((clientY - top) / height, 0, 1)];
}

/** @type {(surface: HTMLElement, view: Viewport, start: PointerEvent) => void} */
function drag(surface, view, start) {
  const from = sharesOf(surface, start);
  const before = { steps: view.steps, ranks: view.ranks };
  const frame = element("div", { className: "selection", hidden: true });
  let chosen = [
    [0, 1],
    [0, 1],
  ];
  const move = (/** @type {PointerEvent} */ event) => {
    const to = sharesOf(surface, event);
    if (start.shiftKey) {
      view.pan(from[0] - to[0], from[1] - to[1], before);
      return;
    }
    const moved = [event.clientX - start.clientX, event.clientY - start.clientY].map(
      (by) => Math.abs(by) >= LEAST_DRAG,
    );
    chosen = moved.map((far, axis) => (far ? [from[axis], to[axis]].sort((a, b) => a - b) : [0, 1]));
    const [[left, right], [top, bottom]] = chosen;
    frame.style.inset = [top, 1 - right, 1 - bottom, left].map((share) => `${100 * share}%`).join(" ");
    frame.hidden = !moved.includes(true);
  };
  const finish = () => {
    surface.removeEventListener("pointermove", move);
    frame.remove();
    if (!frame.hidden) {
      const [steps, ranks] = [before.steps, before.ranks].map(([begin, end], axis) => {
        const [low, high] = chosen[axis].map((share) => begin + share * (end - begin));
        return [Math.floor(low), Math.ceil(high)];
      });
      view.show(steps, ranks);
    }
  };
  surface.append(frame);
  surface.setPointerCapture(start.pointerId);
  surface.addEventListener("pointermove", move);
  surface.addEventListener("lostpointercapture", finish, { once: true });
}

/** @type {(surface: HTMLElement, view: Viewport) => void} */
export function followGestures(surface, view) {
  /** @type {Record<string, (() => void) | undefined>} */
  const keys = {
    "+": () => view.zoom(0.5),
    "=": () => view.zoom(0.5),
    "-": () => view.zoom(2),
    Escape: () => view.reset(),
    ArrowLeft: () => view.pan(-0.25, 0),
    ArrowRight: () => view.pan(0.25, 0),
    ArrowUp: () => view.pan(0, -0.25),
    ArrowDown: () => view.pan(0, 0.25),
  };
  surface.onkeydown = (event) => {
    const action = keys[event.key];
    if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      action();
    }
  };
  surface.onpointerdown = (event) => {
    if (event.button === 0 && event.pointerType !== "touch") {
      drag(surface, view, event);
    }
  };
  surface.ondblclick = () => view.reset();
  // Until the map is clicked, the wheel scrolls the page past it.
  surface.onwheel = (event) => {
    if (event.deltaY !== 0 && (event.ctrlKey || document.activeElement === surface)) {
      event.preventDefault();
      view.zoom(2 ** clamp(event.deltaY / 150, -1, 1), ...sharesOf(surface, event));
    }
  };
}
