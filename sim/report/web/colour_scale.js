import { element } from "#page/dom.js";
import { clamp } from "#page/format.js";

/** They grow lighter at an even rate, so their order survives colour blindness and a grey print. */
const STOPS = [
  [16, 14, 48],
  [64, 22, 112],
  [138, 42, 128],
  [216, 72, 104],
  [250, 152, 96],
  [252, 244, 180],
];
const ABOVE = [34, 229, 255];
const NO_VALUE = [128, 134, 142];

const RAMP = Array.from({ length: 256 }, (_, index) => {
  const position = (index / 256) * (STOPS.length - 1);
  const [from, to] = STOPS.slice(Math.floor(position));
  return from.map((channel, place) => Math.round(channel + (position % 1) * (to[place] - channel)));
});

/** @param {number[]} colour */
export const css = (colour) => `rgb(${colour.join(" ")})`;

export class ColourScale {
  /**
   * @param {Float64Array} values
   * @param {number} tail the share of the values at each end that has no say in the range
   */
  constructor(values, tail) {
    const sorted = values.filter((value) => !Number.isNaN(value)).sort();
    const last = sorted.length - 1;
    this.hasGaps = sorted.length < values.length;
    this.isFull = tail === 0;
    this.min = sorted[0];
    this.max = sorted[last];
    this.low = sorted[0];
    this.high = this.max;
    if (tail > 0) {
      const low = sorted[Math.ceil(tail * last)];
      let high = sorted[Math.floor((1 - tail) * last)];
      if (high <= low) {
        // Nearly all are equal, so the scale is for the others.
        const above = sorted.filter((value) => value > low);
        high = above[Math.floor((above.length - 1) / 2)] ?? low;
      }
      const room = high / 2 - low / 2;
      if (room > 0) {
        this.low = Math.max(low - room, this.low);
        this.high = Math.min(high + room, this.high);
      }
    }
  }

  /**
   * A copy whose legend holds these values too. The usual range keeps its colours.
   * @param {Float64Array[]} layers
   */
  covering(layers) {
    const wider = Object.assign(new ColourScale(new Float64Array(), 0), this);
    for (const values of layers) {
      for (const value of values) {
        wider.min = value < wider.min ? value : wider.min;
        wider.max = value > wider.max ? value : wider.max;
        wider.hasGaps ||= Number.isNaN(value);
      }
    }
    return this.isFull
      ? Object.assign(wider, { low: Math.min(wider.min, this.low), high: wider.max })
      : wider;
  }

  /** @param {number} value */
  colour(value) {
    if (Number.isNaN(value)) {
      return NO_VALUE;
    }
    if (value > this.high && this.max > this.high) {
      return ABOVE;
    }
    // Halved, since the difference of two doubles can overflow.
    const share = (value / 2 - this.low / 2) / (this.high / 2 - this.low / 2) || 0;
    return RAMP[Math.round(clamp(share, 0, 1) * (RAMP.length - 1))];
  }

  /** @param {(value: number) => string} show */
  legend(show) {
    /** @type {(className: string, background: string) => HTMLElement} */
    const swatch = (className, background) => {
      const made = element("span", { className });
      made.style.background = background;
      return made;
    };
    return [
      `${this.min < this.low ? "≤ " : ""}${show(this.low)}`,
      swatch("ramp", `linear-gradient(90deg, ${STOPS.map(css).join()})`),
      show(this.high),
      ...(this.max > this.high ? [swatch("swatch", css(ABOVE)), `up to ${show(this.max)}`] : []),
      ...(this.hasGaps ? [swatch("swatch", css(NO_VALUE)), "no value"] : []),
    ];
  }
}
