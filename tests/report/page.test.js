// The pages as a reader meets them.
import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { isFirefox } from "./browser.js";
import {
  archiveOf,
  coloursDown,
  folder,
  hover,
  jsonFile,
  pointAt,
  reading,
  shown,
  sweepOf,
  wavescale,
} from "./reader.js";

/** @typedef {import("playwright-core").Page} Page */

const HOSTILE = `</script><!--<img src=x onerror="console.error(1)">&amp;=1+1]]>`;
const ABOVE_SCALE = "34,229,255";

test("hovering gives a cell's value, and every way of zooming changes the view", () =>
  reading(
    archiveOf(40, 100, (rank, step) => 100 * rank + step),
    async (page) => {
      assert.match(await hover(page, 0.735, 12.5 / 40), /^rank 12, step 73 load 1,273 /);

      await page.mouse.move(...(await pointAt(page, 0.205, 10.5 / 40)));
      await page.mouse.down();
      await page.mouse.move(...(await pointAt(page, 0.395, 19.5 / 40)), { steps: 2 });
      await page.mouse.up();
      await page.getByText("ranks 10–19, steps 20–39").waitFor();
      assert.match(await hover(page, 0.025, 0.95), /^rank 19, step 20 load 1,920 /);

      const axes = await page.evaluate(() => {
        const { x, y } = Chart.getChart(document.querySelector("canvas") ?? "")?.scales ?? {};
        return [x.min, x.max, y.min, y.max];
      });
      assert.deepEqual(axes, [19.5, 39.5, 9.5, 19.5]);

      await page.keyboard.press("ArrowRight");
      assert.equal(await shown(page), "ranks 10–19, steps 25–44");
      const middle = await pointAt(page, 0.5, 0.5);
      await page.mouse.move(...middle);
      // Playwright's two clicks are no double click to Firefox.
      await (isFirefox ? page.locator(".surface").dispatchEvent("dblclick") : page.mouse.dblclick(...middle));
      assert.equal(await shown(page), "ranks 0–39, steps 0–99");
      await page.mouse.wheel(0, -150);
      await page.getByText("ranks 10–29, steps 25–74").waitFor();
      await page.getByLabel("Zoom out").click();
      assert.equal(await shown(page), "ranks 0–39, steps 0–99");
    },
  ));

test("one slow rank among a million noisy ones is named, and seen, in a small page", async () => {
  const [ranks, slow] = [2 ** 20, 777_777];
  let state = 1;
  const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
  // The first step has spikes that are higher than the slow rank.
  const load = (/** @type {number} */ rank, /** @type {number} */ step) =>
    (rank === slow ? 1.5 : 1) + 0.05 * random() + (step === 0 && random() < 1e-3 ? 1 : 0);
  await reading(archiveOf(ranks, 8, load, ["--max-error", "0.01", "--preset", "fast"]), async (page) => {
    assert(statSync(join(folder, "page.html")).size < 10e6);
    assert.match(await page.locator("h1").innerText(), /rank 777777/);
    for (const zoomed of [false, true]) {
      const colours = await coloursDown(page, 0.55);
      const lightness = colours.map((colour) =>
        colour.split(",").reduce((sum, part) => sum + Number(part), 0),
      );
      const bright = [...colours.keys()].filter((row) => lightness[row] > Math.min(...lightness) + 150);
      assert(bright.length >= 1 && bright.length <= 4, `${bright.length} rows stand out`);
      const share = (bright[0] + 2) / (colours.length + 2);
      assert(Math.abs(share - (zoomed ? 0.5 : slow / ranks)) < 0.01, `the line is at ${share}`);
      assert.match(await hover(page, 0.55, share), /largest 1\.5\d?, rank 777777 mean 1\.0\d .*within 0\.01/);
      await page.getByRole("button", { name: "rank 777777" }).click();
    }
  });
});

test("a spike of a million times the rest leaves the others their colours", () =>
  reading(
    archiveOf(64, 64, (rank, step) => (rank === 9 && step === 32 ? 1e8 : 100 + rank)),
    async (page) => {
      assert.match(await page.locator("h1").innerText(), /rank 9 in step 32/);
      const colours = new Set(await coloursDown(page, 32.5 / 64));
      assert(colours.size >= 60 && colours.has(ABOVE_SCALE));
      await page.getByRole("button", { name: "Full range" }).click();
      assert.equal(new Set(await coloursDown(page, 32.5 / 64)).size, 2);
    },
  ));

test("awkward matrices draw without an error", async () => {
  /** @type {[number, number, (rank: number, step: number) => number, RegExp | null][]} */
  const cases = [
    [1, 1, () => 3, null],
    [3, 3, () => NaN, null],
    [1, 5000, (_, step) => step, /^rank 0, steps /],
    [3, 1, (rank) => rank, /load 1 /],
    [3, 3, (rank, step) => (rank === 1 && step === 1 ? NaN : rank), /load no value/],
    [3, 3, (rank) => (rank - 0.5) * 1e308, /load 5e307/],
    [3, 3, (rank) => (rank + 1) * 1e-320, /load 2e-320/],
    [3, 3, (rank) => 116.32 + 1e-4 * rank, /load 116\.3201 /],
  ];
  for (const [ranks, steps, load, middle] of cases) {
    await reading(archiveOf(ranks, steps, load), async (page) => {
      assert.doesNotMatch(await page.locator("body").innerText(), /NaN|undefined|Infinity|\bnan\b|\binf\b/);
      if (middle) {
        assert.match(await hover(page, 0.5, 0.5), middle);
      }
    });
  }
});

test("a run shows each region, its error and its costs, also on a dark phone", async () => {
  const config = { ranks: 64, steps: 24, engine: "loggp", workload: { kind: "amr" }, keep_exact: true };
  wavescale("run", jsonFile("run.json", config), "--out", "run");
  const checks = async (/** @type {Page} */ page) => {
    assert.match(await page.locator("h1").innerText(), /^“stencil” loses [\d.]+ m?s to imbalance/);
    await page.getByRole("link", { name: "ghosts" }).click();
    await page.waitForFunction(() => document.querySelectorAll(".surface").length === 2);
    assert.equal(await page.locator("option:checked").innerText(), "ghosts");
    const loads = await coloursDown(page, 0.5);
    await page.getByRole("button", { name: "Error", exact: true }).click();
    assert.notDeepEqual(await coloursDown(page, 0.5), loads);
    assert.match(await hover(page, 0.5, 0.5), / error [\d.]+ [nµm]?s /);
    assert.equal(await page.getByRole("img", { name: "Compression, phase by phase" }).count(), 1);
    await page.getByText("Settings").click();
    await page.getByRole("cell", { name: "keep_exact" }).waitFor();
    assert(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  };
  await reading("run", checks, { colorScheme: "dark", viewport: { width: 400, height: 900 } });
});

test("a hostile region name stays text", () =>
  reading(
    archiveOf(4, 4, (rank) => rank, ["--lossless", "--region", HOSTILE]),
    async (page) => {
      for (const place of ["h1", "option", "td a"]) {
        assert((await page.locator(place).innerText()).includes(HOSTILE), place);
      }
      assert.equal(await page.locator("img").count(), 0);
    },
  ));

test("a sweep's table sorts and filters, its chart answers the pointer, and its names stay text", async () => {
  const cases = [HOSTILE, "bgl"].flatMap((platform) =>
    Array.from({ length: 13 }, (_, power) => ({
      id: `${platform}-${power}`,
      status: "done",
      platform,
      ranks: 2 ** power,
      "simulated.app_s": (platform === "bgl" ? 1e-3 : 1) * 2 ** (power / 2),
    })),
  );
  const charts = [{ name: "time", title: HOSTILE, x: "ranks", y: "simulated.app_s", fit: true }];
  const failed = { id: "x", status: "failed", message: HOSTILE, rerun: HOSTILE };
  const results = { title: HOSTILE, vary: ["platform", "ranks"], charts, cases: [...cases, failed] };
  await reading(sweepOf(results), async (page) => {
    assert.equal(await page.title(), `${HOSTILE} · wavescale`);
    assert.equal(await page.locator("img").count(), 0);
    assert((await page.locator(".legend").innerText()).includes(`${HOSTILE}: exponent 0.500`));

    const table = page.locator("table").last();
    const times = () => table.locator("td:nth-child(5)").allInnerTexts();
    await table.getByRole("button", { name: "simulated.app_s" }).click();
    assert.deepEqual((await times()).slice(0, 3), ["1 ms", "1.41 ms", "2 ms"]);
    await table.getByRole("button", { name: "simulated.app_s" }).click();
    await page.getByRole("button", { name: "Show 15 more of 27" }).click();
    assert.deepEqual([(await times())[0], (await times())[26]], ["64 s", ""]);
    await page.getByLabel("Filter rows").last().fill("BGL 4096");
    assert.deepEqual(await times(), ["64 ms"]);

    const canvas = page.locator(".plot canvas");
    const box = await canvas.boundingBox();
    await canvas.hover({ position: { x: (box?.width ?? 0) - 40, y: 30 } });
    assert.match(await page.getByRole("tooltip").innerText(), /: 64 s$/);

    const figure = readFileSync(join(folder, "figures", "time.svg"), "utf8");
    const parsed = await page.evaluate((text) => {
      const svg = new DOMParser().parseFromString(text.replace(/<style>.*<\/style>/, ""), "image/svg+xml");
      return [svg.querySelectorAll("parsererror, img").length, svg.querySelector("title")?.textContent];
    }, figure);
    assert.deepEqual(parsed, [0, HOSTILE]);
  });
});
