// Who waits for whom.
import { cellAxis } from "#page/cell_axis.js";
import { ColourScale, css } from "#page/colour_scale.js";
import { drawDiagram } from "#page/diagram.js";
import { element } from "#page/dom.js";
import { show, showSpan } from "#page/format.js";

/** @type {(map: WaitMapData, parent: HTMLElement) => void} */
export function drawWaitMap(map, parent) {
  const { ranks, ranksARow, seconds } = map;
  const side = Math.ceil(ranks / ranksARow);
  const scale = new ColourScale(Float64Array.of(0, ...seconds), 0);
  /** @type {(bin: number) => Span} */
  const ranksOf = (bin) => [bin * ranksARow, Math.min((bin + 1) * ranksARow, ranks)];
  drawDiagram(map, parent, {
    height: 360,
    scales: {
      x: cellAxis("waits for rank", () => [0, ranks]),
      y: { ...cellAxis("rank", () => [0, ranks]), reverse: true },
    },
    legend: element(
      "div",
      { className: "colours view" },
      scale.legend((value) => show(value, "seconds")),
    ),
    paint({ ctx, scales }) {
      seconds.forEach((value, cell) => {
        const [left, right] = ranksOf(cell % side).map((rank) =>
          Math.round(scales.x.getPixelForValue(rank - 0.5)),
        );
        const [top, bottom] = ranksOf(Math.floor(cell / side)).map((rank) =>
          Math.round(scales.y.getPixelForValue(rank - 0.5)),
        );
        ctx.fillStyle = css(scale.colour(value));
        ctx.fillRect(left, top, right - left, bottom - top);
      });
    },
    describe(x, y) {
      const [column, row] = [x, y].map((rank) => Math.floor(Math.round(rank) / ranksARow));
      return [column, row].every((bin) => bin >= 0 && bin < side)
        ? [
            `${showSpan("rank", ranksOf(row))}, waiting for ${showSpan("rank", ranksOf(column))}`,
            show(seconds[row * side + column], "seconds"),
          ]
        : [];
    },
  });
}
