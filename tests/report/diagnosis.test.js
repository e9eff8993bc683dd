// The evidence for a finding, and a comparison.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folder, jsonFile, opening, reading, wavescale } from "./reader.js";

/** Four ranks, of which rank 2 takes `slow` seconds a step and the others 1. @type {(name: string, slow: number) => string} */
function runOf(name, slow) {
  writeFileSync(
    join(folder, "load.csv"),
    [1, 1, slow, 1].map((load) => `${load},${load},${load}\n`).join(""),
  );
  const config = jsonFile("run.json", { workload: { kind: "matrix", file: "load.csv" }, trace: true });
  wavescale("run", config, "--out", name);
  return name;
}

/** What the tooltip says at shares of the picture's axes. @type {(page: import("playwright-core").Page, name: RegExp, across: number, down: number) => Promise<string>} */
async function told(page, name, across, down) {
  const canvas = page.getByRole("img", { name });
  const position = await canvas.evaluate(
    (/** @type {HTMLCanvasElement} */ drawn, [x, y]) => {
      const { left = 0, top = 0, width = 0, height = 0 } = Chart.getChart(drawn)?.chartArea ?? {};
      return { x: left + x * width, y: top + y * height };
    },
    [across, down],
  );
  await canvas.hover({ position });
  return (await page.getByRole("tooltip").innerText()).replace(/\s+/g, " ");
}

test("the page shows who waits for whom, and the worst step", () =>
  reading(runOf("slow", 4), async (page) => {
    assert.match(await page.locator("h1").innerText(), /loses 6.75 s to imbalance, on rank 2/);
    assert.equal(await told(page, /Waiting, by rank/, 2.5 / 4, 1.5 / 4), "rank 1, waiting for rank 2 9 s");
    assert.equal(await told(page, /worst step/i, 0.8, 2.5 / 4), "rank 2 compute 4 s");
    assert.equal(await told(page, /worst step/i, 0.8, 1.5 / 4), "rank 1 waits for late senders 3 s");
  }));

test("a comparison has both maps", () => {
  wavescale("compare", runOf("slow", 4), runOf("better", 2), "--out", "change");
  return opening("change/report.html", async (page) => {
    assert.match(await page.locator("h1").innerText(), /50% quicker/);
    assert.equal(await page.locator(".surface:visible").count(), 2);
  });
});
