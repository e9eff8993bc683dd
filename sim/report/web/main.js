import { element } from "#page/dom.js";
import { drawHeatMap } from "#page/heat_map.js";
import { drawPlot } from "#page/plot.js";
import { drawTable } from "#page/table.js";
import { drawTimeline } from "#page/timeline.js";
import { drawWaitMap } from "#page/wait_map.js";

/** @type {(section: SectionData, parent: HTMLElement) => void} */
function fill({ paragraphs, blocks }, parent) {
  const cards = element("div", { className: "cards" });
  parent.append(...paragraphs.map((text) => element("p", {}, [text])), cards);
  for (const block of blocks) {
    if (block.kind === "table") {
      cards.append(drawTable(block));
    } else if (block.kind === "chart") {
      drawPlot(block, cards);
    } else if (block.kind === "timeline") {
      drawTimeline(block, cards);
    } else if (block.kind === "waitMap") {
      drawWaitMap(block, cards);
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
    const drawn = parent.appendChild(element("section", {}, [heading]));
    fill(section, drawn);
    section.linkedFrom.filter(Boolean).forEach((words) => link(words, drawn));
  }
}

/** @type {(words: string, target: HTMLElement) => void} of the finding */
function link(words, target) {
  target.id ||= `section-${document.querySelectorAll("section").length}`;
  const text = [...document.querySelectorAll(".finding")]
    .flatMap((finding) => [...finding.childNodes])
    .find((node) => node instanceof Text && node.data.includes(words));
  if (text instanceof Text) {
    const linked = text.splitText(text.data.indexOf(words));
    linked.splitText(words.length);
    linked.replaceWith(element("a", { href: `#${target.id}` }, [words]));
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
  // An address that the reader has left remembers where the page stood.
  const remember = () => history.replaceState({ scrollY }, "");
  picker.onchange = () => {
    remember();
    history.pushState(history.state, "", `#${picker.value}`);
    pick(picker.selectedIndex);
  };
  const follow = () => {
    const index = indexOf(location.hash);
    pick(Math.max(index, 0));
    if (history.state) {
      scrollTo(0, history.state.scrollY);
    } else if (index >= 0) {
      whole.scrollIntoView();
    }
  };
  addEventListener("hashchange", follow);
  addEventListener("click", ({ target }) => {
    if (target instanceof HTMLAnchorElement && indexOf(target.hash) >= 0) {
      if (target.hash === location.hash) {
        whole.scrollIntoView();
      }
      remember();
    }
  });
  // Once the sections below are there to scroll past.
  queueMicrotask(follow);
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
Chart.defaults.plugins.tooltip.enabled = false;
// Chart.js words a tooltip only if someone will show it.
Chart.defaults.plugins.tooltip.external = () => undefined;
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
