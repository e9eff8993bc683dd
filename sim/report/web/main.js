import { element } from "#page/dom.js";
import { drawHeatMap } from "#page/heat_map.js";
import { drawPlot } from "#page/plot.js";
import { drawTable } from "#page/table.js";

/** @type {(section: SectionData, parent: HTMLElement) => void} */
function fill({ paragraphs, blocks }, parent) {
  const cards = element("div", { className: "cards" });
  parent.append(...paragraphs.map((text) => element("p", {}, [text])), cards);
  for (const block of blocks) {
    if (block.kind === "table") {
      cards.append(drawTable(block));
    } else if (block.kind === "chart") {
      drawPlot(block, cards);
    } else {
      drawHeatMap(block, cards).catch(reportError);
    }
  }
}

/** @type {(section: SectionData, parent: HTMLElement) => void} */
function drawSection(section, parent) {
  const heading = element("h2", {}, [section.heading]);
  if (section.folded) {
    const details = parent.appendChild(element("details", {}, [element("summary", {}, [heading])]));
    details.addEventListener("toggle", () => fill(section, details), { once: true });
  } else {
    fill(section, parent.appendChild(element("section", {}, [heading])));
  }
}

/**
 * Shows one at a time, and draws each when it is first picked. The address names it, so it can be linked to.
 * @type {(sections: SectionData[], parent: HTMLElement) => void}
 */
function drawAlternatives(sections, parent) {
  const options = sections.map(({ heading, id }) => element("option", { value: id }, [heading]));
  const picker = element("select", { ariaLabel: "Which to show", disabled: sections.length === 1 }, options);
  const hint = element("small", { hidden: sections.length === 1 }, [`one of ${sections.length}`]);
  const panels = sections.map(() => element("div"));
  const whole = parent.appendChild(element("section", {}, [element("h2", {}, [picker, hint]), ...panels]));
  const pick = (/** @type {number} */ index) => {
    picker.selectedIndex = index;
    panels.forEach((panel, other) => (panel.hidden = other !== index));
    if (!panels[index].hasChildNodes()) {
      fill(sections[index], panels[index]);
    }
  };
  const indexOf = (/** @type {string} */ hash) => sections.findIndex(({ id }) => `#${id}` === hash);
  picker.onchange = () => {
    location.hash = picker.value;
  };
  addEventListener("hashchange", () => pick(Math.max(indexOf(location.hash), 0)));
  addEventListener("click", ({ target }) => {
    if (target instanceof HTMLAnchorElement && indexOf(target.hash) >= 0) {
      whole.scrollIntoView();
    }
  });
  pick(Math.max(indexOf(location.hash), 0));
}

/** @param {PageData["tiles"]} tiles */
function drawTiles(tiles) {
  const drawn = tiles.map(({ label, value, detail }) =>
    element("div", {}, [
      element("span", {}, [label]),
      element("b", {}, [value]),
      element("small", {}, [detail]),
    ]),
  );
  return element("div", { className: "tiles" }, drawn);
}

Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.plugins.legend.display = false;
Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
matchMedia("(prefers-color-scheme: dark)").onchange = () =>
  Object.values(Chart.instances).forEach((chart) => chart.update());

/** @type {PageData} */
const page = JSON.parse(document.getElementById("page")?.textContent ?? "");
const main = document.getElementsByTagName("main")[0];
main.append(drawTiles(page.tiles));
page.sections.forEach((section, index, all) => {
  if (!section.id) {
    drawSection(section, main);
  } else if (!all[index - 1]?.id) {
    const end = all.findIndex((later, place) => place > index && !later.id);
    drawAlternatives(all.slice(index, end < 0 ? undefined : end), main);
  }
});
