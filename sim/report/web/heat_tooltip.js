import { element } from "#page/dom.js";
import { show, showSpan } from "#page/format.js";

/**
 * What is known about the bin at a point, which is given in shares of the view.
 * @type {(picture: import("#page/heat_picture.js").HeatPicture, across: number, down: number) => HTMLElement[]}
 */
export function describeBin({ grid, view, down, across }, acrossShare, downShare) {
  const { map, layers } = grid;
  const row = down.at(view.ranks[0] + downShare * (view.ranks[1] - view.ranks[0]));
  const column = across.at(view.steps[0] + acrossShare * (view.steps[1] - view.steps[0]));
  const [rows, columns] = [down.boxes(row), across.boxes(column)];
  const [ranks, steps] = [down.cells(row), across.cells(column)];
  const load = (/** @type {number} */ value) => show(value, map.unit, map.digits);
  const box = grid.largestBox(layers.largest, rows, columns);
  const largest = layers.largest[box];
  const busiest = grid.busiest(rows);
  const manyRanks = ranks[1] - ranks[0] > 1;
  const manySteps = steps[1] - steps[0] > 1;

  /** @type {string[][]} */
  const lines = [];
  if ((!manyRanks && !manySteps) || Number.isNaN(largest)) {
    lines.push(["load", load(largest)]);
  } else {
    const { rank, step } = grid.largestCell(box);
    const place = [manyRanks && `rank ${rank}`, manySteps && `step ${step}`].filter(Boolean).join(", ");
    lines.push(["largest", `${load(largest)}, ${place}`], ["mean", load(grid.mean(rows, columns))]);
    if (manyRanks) {
      lines.push(["busiest rank", `${load(grid.value("busiest", rows, columns))}, rank ${busiest.rank}`]);
    }
  }
  lines.push([manyRanks ? "its total" : "rank's total", load(busiest.total)]);
  if (layers.error) {
    lines.push([
      manyRanks || manySteps ? "largest error" : "error",
      show(grid.value("error", rows, columns), map.unit, 2),
    ]);
  }
  return [
    element("b", {}, [`${showSpan("rank", ranks)}, ${showSpan("step", steps)}`]),
    element(
      "dl",
      {},
      lines.flatMap(([name, value]) => [element("dt", {}, [name]), element("dd", {}, [value])]),
    ),
    ...(map.accuracy ? [element("small", {}, [`Decoded values: ${map.accuracy}.`])] : []),
  ];
}
