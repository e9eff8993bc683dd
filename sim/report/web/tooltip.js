import { element } from "#page/dom.js";
import { clamp } from "#page/format.js";

// In pixels.
const ASIDE = 14;
const MARGIN = 4;

/** Lies over the page, not in a canvas, so that only the window bounds it. */
export class Tooltip {
  /** @param {HTMLElement} parent */
  constructor(parent) {
    this.parent = parent;
    this.box = parent.appendChild(
      element("div", { className: "tooltip", role: "tooltip", ariaLive: "polite", hidden: true }),
    );
  }

  /** @type {(content: Node[], x: number, y: number) => void} the point is the parent's */
  show(content, x, y) {
    const { box } = this;
    box.replaceChildren(...content);
    box.hidden = false;
    const { left, top } = this.parent.getBoundingClientRect();
    const { clientWidth, clientHeight } = document.documentElement;
    /** @type {(at: number, size: number, room: number) => number} */
    const beside = (at, size, room) =>
      clamp(at + ASIDE + size > room - MARGIN ? at - ASIDE - size : at + ASIDE, MARGIN, room - MARGIN - size);
    box.style.left = `${beside(left + x, box.offsetWidth, clientWidth) - left}px`;
    box.style.top = `${beside(top + y, box.offsetHeight, clientHeight) - top}px`;
  }

  hide() {
    this.box.hidden = true;
  }
}
