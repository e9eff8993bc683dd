import { element } from "#page/dom.js";
import { show, showCell, showSpan } from "#page/format.js";

/**
 * What is known about a bin.
 * @type {(picture: import("#page/heat_picture.js").HeatPicture, bin: { row: number, column: number }) => HTMLElement[]}
 */
export function describeBin({ grid, down, across }, { row, column }) {
  const { map, layers } = grid;
  const [rows, columns] = [down.boxes(row), across.boxes(column)];
  const [ranks, steps] = [down.cells(row), across.cells(column)];
  const load = (/** @type {number} */ value) => showCell(value, map);
  const box = grid.largestBox(layers.largest, rows, columns);
  const largest = layers.largest[box];
  const busiest = grid.busiest(rows);
  const manyRanks = ranks[1] - ranks[0] > 1;
  const manySteps = steps[1] - steps[0] > 1;

  const { rank, step } = grid.largestCell(box);
  const exactCells = map.accuracy ? map.exactCells : [];
  const isExact = exactCells.some((cell) => cell[0] === rank && cell[1] === step);
  const exactly = (/** @type {boolean} */ is) => (is ? " (exact)" : "");

  /** @type {string[][]} */
  const lines = [];
  if ((!manyRanks && !manySteps) || Number.isNaN(largest)) {
    lines.push([map.value, load(largest) + exactly(isExact)]);
  } else {
    const place = [manyRanks && `rank ${rank}`, manySteps && `step ${step}`].filter(Boolean).join(", ");
    lines.push(
      ["largest", `${load(largest)}${exactly(isExact)}, ${place}`],
      ["mean", load(grid.mean(rows, columns))],
    );
    if (manyRanks) {
      lines.push([map.topRank, `${load(grid.value("busiest", rows, columns))}, rank ${busiest.rank}`]);
    }
  }
  lines.push([
    manyRanks ? "its total" : "rank's total",
    load(busiest.total) + exactly(exactCells.length > 0 && busiest.rank === map.landmarks[0].rank),
  ]);
  if (layers.error) {
    lines.push([
      manyRanks || manySteps ? "largest error" : "error",
      show(grid.value("error", rows, columns), map.unit, 2),
    ]);
  }
  const accuracy = isExact
    ? `The archive also keeps this exact value. decompress gives decoded ones: ${map.accuracy}.`
    : `Decoded values: ${map.accuracy}.`;
  return [
    element("b", {}, [`${showSpan("rank", ranks)}, ${showSpan("step", steps)}`]),
    element(
      "dl",
      {},
      lines.flatMap(([name, value]) => [element("dt", {}, [name]), element("dd", {}, [value])]),
    ),
    ...(map.accuracy ? [element("small", {}, [accuracy])] : []),
  ];
}
