// Filtering and sorting tables, and telling a chart's parts apart.
import assert from "node:assert/strict";
import { test } from "node:test";
import { isInWindow, reading, sweepOf } from "./reader.js";

/** @typedef {import("playwright-core").Page} Page */

const PHONE = { viewport: { width: 390, height: 800 } };
const SIZES = ["1MiB", "2KiB", "64KiB", "512B"];

/** Three rank counts by twelve settings, with 256 in hashes, in unshown digits and among the results. */
const cases = [64, 256, 1024].flatMap((ranks) =>
  Array.from({ length: 12 }, (_, setting) => ({
    id: `a256f${ranks + setting}`,
    status: "done",
    ranks,
    size: SIZES[setting % 4],
    seed: setting >> 2,
    "data.ratio": setting === 0 ? 256 : 10.25625 + setting,
    ...Object.fromEntries(
      Array.from({ length: 14 }, (__, column) => [`figure.number_${column}`, ranks * setting + column]),
    ),
  })),
);
const vary = ["ranks", "size", "seed"];

/** @type {(page: Page, column: number) => Promise<string[]>} */
const cellsOf = (page, column) =>
  page.locator("table").last().locator(`td:nth-child(${column})`).allInnerTexts();

test("a filter returns the rows that show what was typed", () =>
  reading(sweepOf({ vary, cases }), async (page) => {
    await page.getByRole("button", { name: "Show 24 more" }).click();
    /** @type {[string, string[]][]} */
    const queries = [
      ["256", Array(12).fill("256")],
      ["ranks=256", Array(12).fill("256")],
      ["1,024", Array(12).fill("1,024")],
      ["Ranks > 64 64kib seed=2", ["256", "1,024"]],
      ["ratio=256", ["64", "256", "1,024"]],
      ["25625", []],
    ];
    for (const [query, ranks] of queries) {
      await page.getByLabel("Filter rows").fill(query);
      assert.deepEqual(await cellsOf(page, 3), ranks, query);
    }
    assert(await page.getByText("No row matches “25625”.").isVisible());
  }));

test("a few cases have a filter too, quantities sort by size, and the varied keys stay in view", () =>
  reading(
    sweepOf({ vary, cases: cases.slice(0, 8) }),
    async (page) => {
      await page.getByLabel("Filter rows").fill("seed=0");
      await page.getByRole("button", { name: "size", exact: true }).click();
      assert.deepEqual(await cellsOf(page, 4), ["512B", "2KiB", "64KiB", "1MiB"]);
      await page.getByRole("button", { name: "figure.number_13" }).click();
      const onTop = (/** @type {Element} */ cell) => {
        const { left, top } = cell.getBoundingClientRect();
        return document.elementFromPoint(left + 9, top + 9) === cell;
      };
      assert(await page.getByRole("cell", { name: "512B" }).evaluate(onTop));
    },
    { viewport: { width: 700, height: 2400 } },
  ));

test("failed cases are linked to, with the lines of their messages", () =>
  reading(
    sweepOf({ vary, cases: [...cases, { id: "x", status: "failed", message: "deadlock:\n  rank 0 waits" }] }),
    async (page) => {
      await page.getByRole("link", { name: "1 failed" }).click();
      const message = page.getByRole("cell", { name: "deadlock" });
      assert(await isInWindow(message));
      assert.equal(await message.innerText(), "deadlock:\n  rank 0 waits");
    },
    { viewport: { width: 1000, height: 400 } },
  ));

test("a chart's tooltip is whole at any width", async () => {
  const named = ["first", "second"].flatMap((name, index) =>
    [1, 2, 4].map((ranks) => ({
      id: `${name}${ranks}`,
      status: "done",
      platform: name + " long".repeat(12),
      ranks,
      "simulated.app_s": 0.177 / (1 + index),
    })),
  );
  const charts = [{ name: "time", x: "ranks", y: "simulated.app_s" }];
  for (const width of [320, 1240]) {
    await reading(
      sweepOf({ vary: ["platform", "ranks"], charts, cases: named }),
      async (page) => {
        const canvas = page.locator(".plot canvas");
        for (const share of [0.35, 0.6, 0.95]) {
          await canvas.hover({ position: { x: share * ((await canvas.boundingBox())?.width ?? 0), y: 30 } });
          assert.match(await page.getByRole("tooltip").innerText(), /: 177 ms$/);
          assert(await isInWindow(page.getByRole("tooltip")), `${share} of ${width}`);
        }
      },
      { viewport: { width, height: 800 } },
    );
  }
});

test("on a phone, many categories keep apart and long labels leave room for the bars", () => {
  const many = Array.from({ length: 28 }, (_, index) => ({
    id: `${index}`,
    status: "done",
    name: `a candidate with a long name ${index}`,
    "simulated.app_s": 1 + index,
  }));
  const charts = [
    { name: "points", x: "name", y: "simulated.app_s" },
    { name: "bars", x: "name", y: "simulated.app_s", mark: "bars" },
  ];
  return reading(
    sweepOf({ vary: ["name"], charts, cases: many }),
    async (page) => {
      const [points, bars] = await page.evaluate(() =>
        Object.values(Chart.instances).map(({ chartArea, scales }) => ({
          width: chartArea.width,
          turn: scales.x.labelRotation,
        })),
      );
      assert((points.width / 28) * Math.sin((points.turn * Math.PI) / 180) >= 12, "a line of text for each");
      assert(bars.width > 120);
      assert(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    },
    PHONE,
  );
});
