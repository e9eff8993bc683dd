// The frame of a picture that paints itself between Chart.js's axes, and answers the pointer.
import { card, element } from "#page/dom.js";
import { Tooltip } from "#page/tooltip.js";

/**
 * @typedef {object} Diagram
 * @property {number} height in pixels
 * @property {NonNullable<import("chart.js").ChartOptions<"scatter">["scales"]>} scales
 * @property {HTMLElement} legend
 * @property {(chart: import("chart.js").Chart) => void} paint
 * @property {(x: number, y: number) => string[]} describe what lies at those values: a title and lines, or nothing
 */

/** @type {(block: Framed, parent: HTMLElement, diagram: Diagram) => void} */
export function drawDiagram(block, parent, { height, scales, legend, paint, describe }) {
  const canvas = element("canvas", { role: "img", ariaLabel: block.title });
  const holder = element("div", { className: "plot" }, [canvas]);
  holder.style.minHeight = `${height}px`;
  parent.append(card(block, [holder, legend]));
  const tooltip = new Tooltip(holder);
  const chart = new Chart(canvas, {
    type: "scatter",
    data: { datasets: [] },
    options: { events: [], scales },
    plugins: [{ id: "diagram", afterDraw: paint }],
  });
  canvas.onpointermove = canvas.onpointerdown = ({ offsetX, offsetY }) => {
    const [title, ...lines] = describe(
      chart.scales.x.getValueForPixel(offsetX) ?? NaN,
      chart.scales.y.getValueForPixel(offsetY) ?? NaN,
    );
    return title
      ? tooltip.show(
          [element("b", {}, [title]), ...lines.map((line) => element("div", {}, [line]))],
          offsetX,
          offsetY,
        )
      : tooltip.hide();
  };
  canvas.onpointerleave = ({ pointerType }) => pointerType !== "touch" && tooltip.hide();
}
