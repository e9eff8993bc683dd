// How the reader looks at a page's heat maps. They share it, so that one region can be compared with another.
import { element, segmented } from "#page/dom.js";
import { Viewport } from "#page/viewport.js";

export class Look extends EventTarget {
  /** @param {HeatMapData} map any of those of one size */
  constructor(map) {
    super();
    this.view = new Viewport(map, () => this.change({}));
    /** @type {LayerName | undefined} until the reader picks one, each map has its own */
    this.layer = undefined;
    this.usualRange = true;
  }

  /** @param {{ layer?: LayerName, usualRange?: boolean }} change */
  change(change) {
    Object.assign(this, change).dispatchEvent(new Event("change"));
  }

  /** @param {HeatMapData} map */
  layerOf(map) {
    return !this.layer || (this.layer === "error" && !map.layers.error) ? map.firstLayer : this.layer;
  }
}

/** @type {(map: HeatMapData, view: Viewport) => HTMLElement} */
function rankInput(map, view) {
  const input = element("input", {
    type: "number",
    min: "0",
    max: String(map.ranks - 1),
    placeholder: "Go to rank",
    ariaLabel: "Go to rank",
  });
  const go = () => input.value && input.reportValidity() && view.showRank(input.valueAsNumber);
  input.onchange = go;
  // The same rank again is no change.
  input.onkeyup = ({ key }) => key === "Enter" && go();
  return input;
}

/** @type {(map: HeatMapData, look: Look) => HTMLElement} */
export function controlsOf(map, look) {
  const { view } = look;
  /** @type {[LayerName, string][]} */
  const names = [
    ["largest", "Largest"],
    ["busiest", map.topRank.replace(/./, (first) => first.toUpperCase())],
    ["mean", "Mean"],
    ["error", "Error"],
  ];
  const layers = segmented(
    names.filter(([name]) => name !== "error" || map.layers.error),
    (layer) => look.change({ layer }),
  );
  const ranges = segmented(
    [
      ["usual", "Usual range"],
      ["full", "Full range"],
    ],
    (range) => look.change({ usualRange: range === "usual" }),
  );
  const reset = element("button", { onclick: () => view.reset() }, ["Reset"]);
  const follow = () => {
    layers.press(look.layerOf(map));
    ranges.press(look.usualRange ? "usual" : "full");
    reset.disabled = view.isWhole && view.marked === undefined;
  };
  look.addEventListener("change", follow);
  follow();
  return element("div", { className: "tools" }, [
    layers.group,
    ranges.group,
    element("span", { className: "spacer" }),
    rankInput(map, view),
    element("div", { className: "segmented" }, [
      element("button", { ariaLabel: "Zoom in", onclick: () => view.zoom(0.5) }, ["+"]),
      element("button", { ariaLabel: "Zoom out", onclick: () => view.zoom(2) }, ["−"]),
      reset,
    ]),
  ]);
}
