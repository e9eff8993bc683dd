// One step of some ranks, and the critical path through it.
import { cellAxis } from "#page/cell_axis.js";
import { drawDiagram } from "#page/diagram.js";
import { element, themeColour } from "#page/dom.js";
import { clamp, show } from "#page/format.js";
import { axisStyle } from "#page/plot.js";

const WAIT_COLOURS = ["#8b949e40", "#8b949e80", "#8b949ec0"];
/** Of the step. A kind with less is left out of the legend. */
const LEAST_NAMED = 0.002;

/**
 * The kinds with most time get the first colours.
 * @param {TimelineData} timeline
 */
function styleKinds({ kinds, slices, palette }) {
  const styled = kinds.map((kind) => ({ ...kind, seconds: 0, colour: "" }));
  slices.forEach(([, began, ended, kind]) => (styled[kind].seconds += ended - began));
  const ranked = styled.toSorted((one, other) => other.seconds - one.seconds);
  // The palette's last colour is a grey.
  ranked
    .filter(({ isWait }) => !isWait)
    .forEach((kind, place) => (kind.colour = palette[Math.min(place, palette.length - 2)]));
  ranked.filter(({ isWait }) => isWait).forEach((kind, place) => (kind.colour = WAIT_COLOURS[place]));
  const all = ranked.reduce((sum, { seconds }) => sum + seconds, 0);
  return { styled, named: ranked.filter(({ seconds }) => seconds > LEAST_NAMED * all) };
}

/** @type {(timeline: TimelineData, parent: HTMLElement) => void} */
export function drawTimeline(timeline, parent) {
  const { ranks, slices, path } = timeline;
  const { styled, named } = styleKinds(timeline);
  const keys = named.map(({ name, colour }) => {
    const swatch = element("span", { className: "swatch" });
    swatch.style.background = colour;
    return element("span", { className: "key" }, [swatch, name]);
  });
  const style = axisStyle("time in the step");
  const callback = (/** @type {unknown} */ value) => show(Number(value), "seconds");
  drawDiagram(timeline, parent, {
    height: 70 + clamp(28 * (ranks[1] - ranks[0]), 60, 480),
    scales: {
      x: {
        ...style,
        type: "linear",
        min: 0,
        max: slices.reduce((end, slice) => Math.max(end, slice[2]), 0),
        ticks: { ...style.ticks, callback, maxRotation: 0, includeBounds: false },
      },
      y: { ...cellAxis("rank", () => ranks), reverse: true },
    },
    legend: element("div", { className: "colours view" }, keys),
    paint({ ctx, scales: { x, y } }) {
      const height = 0.8 * (y.getPixelForValue(1) - y.getPixelForValue(0));
      for (const [rank, began, ended, kind] of slices) {
        ctx.fillStyle = styled[kind].colour;
        const left = x.getPixelForValue(began);
        ctx.fillRect(left, y.getPixelForValue(rank) - height / 2, x.getPixelForValue(ended) - left, height);
      }
      ctx.save();
      ctx.beginPath();
      path.forEach(([rank, began, ended], index) => {
        // A gap is a stretch on ranks that are not shown.
        const isJoined = index > 0 && x.getPixelForValue(began) - x.getPixelForValue(path[index - 1][2]) < 1;
        ctx[isJoined ? "lineTo" : "moveTo"](x.getPixelForValue(began), y.getPixelForValue(rank));
        ctx.lineTo(x.getPixelForValue(ended), y.getPixelForValue(rank));
      });
      Object.assign(ctx, { lineWidth: 2, strokeStyle: themeColour("ink") }).stroke();
      ctx.restore();
    },
    describe(time, row) {
      const [rank, began = 0, ended = 0, kind = 0] =
        slices.find((slice) => slice[0] === Math.round(row) && slice[1] <= time && time < slice[2]) ?? [];
      return rank === undefined ? [] : [`rank ${rank}`, styled[kind].name, show(ended - began, "seconds")];
    },
  });
}
