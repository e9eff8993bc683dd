// What the pointer, a finger and the keys do on a heat map.
import { element } from "#page/dom.js";
import { clamp } from "#page/format.js";

/** @typedef {import("#page/viewport.js").Viewport} Viewport */
/** @typedef {import("#page/heat_reader.js").HeatReader} HeatReader */

/** In pixels. A shorter drag is a click, and one that is shorter along an axis leaves that axis alone. */
const LEAST_DRAG = 6;

/** @type {Record<string, [number, number] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @type {(surface: HTMLElement, event: MouseEvent) => [number, number]} */
function sharesOf(surface, { clientX, clientY }) {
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

/** @type {(event: KeyboardEvent, view: Viewport, reader: HeatReader) => boolean} whether the key is one of the map's */
function press({ key, shiftKey }, view, reader) {
  const arrow = ARROWS[key];
  if (arrow) {
    const before = String([view.steps, view.ranks]);
    if (!shiftKey) {
      view.pan(arrow[0] / 4, arrow[1] / 4);
    }
    if (String([view.steps, view.ranks]) === before) {
      reader.step(...arrow);
    }
  } else if (key === "Escape") {
    view.reset();
  } else if (["+", "=", "-"].includes(key)) {
    view.zoom(key === "-" ? 2 : 0.5, ...reader.point, reader.cell());
  } else {
    return false;
  }
  return true;
}

/** @type {(surface: HTMLElement, view: Viewport, reader: HeatReader) => void} */
export function followGestures(surface, view, reader) {
  /** @type {Cell | undefined} that the wheel closes in on, until the pointer moves */
  let target;
  surface.onkeydown = (event) => {
    if (!event.ctrlKey && !event.metaKey && !event.altKey && press(event, view, reader)) {
      event.preventDefault();
      reader.show(true);
    }
  };
  surface.onfocus = () => surface.matches(":focus-visible") && reader.show(true);
  surface.onblur = () => reader.hide();
  surface.onpointerdown = (event) => {
    if (event.button === 0 && event.pointerType !== "touch") {
      drag(surface, view, event);
    }
  };
  surface.onpointermove = (event) => {
    const point = sharesOf(surface, event);
    target = String(point) === String(reader.point) ? target : undefined;
    reader.point = point;
    return event.buttons === 0 ? reader.show(false) : reader.hide();
  };
  surface.onpointerup = (event) => {
    if (event.pointerType === "touch") {
      reader.point = sharesOf(surface, event);
      reader.show(true);
    }
  };
  surface.onpointerleave = ({ pointerType }) => pointerType !== "touch" && reader.hide();
  surface.ondblclick = () => view.reset();
  // Until the map is clicked, the wheel scrolls the page past it.
  surface.onwheel = (event) => {
    if (event.deltaY !== 0 && (event.ctrlKey || document.activeElement === surface)) {
      event.preventDefault();
      reader.point = sharesOf(surface, event);
      target ??= reader.cell();
      view.zoom(2 ** clamp(event.deltaY / 150, -1, 1), ...reader.point, target);
      reader.show(false);
    }
  };
}
