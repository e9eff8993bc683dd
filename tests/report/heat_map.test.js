// Finding one's way in a heat map, and what it says of a cell.
import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { isFirefox } from "./browser.js";
import { archiveOf, hover, isInWindow, jsonFile, pointAt, reading, shown, wavescale } from "./reader.js";

/** @typedef {import("playwright-core").Page} Page */

const PHONE = { viewport: { width: 360, height: 700 } };

/** @type {(rank: number, step: number) => number} */
const oneSpike = (rank, step) => (rank === 209 && step === 21 ? 768 : 1 + ((rank * 7 + step) % 5));
/** @type {(page: Page) => Promise<string>} */
const tooltipOf = async (page) => (await page.getByRole("tooltip").innerText()).replace(/\s+/g, " ");

test("the legend covers the cells in view, in every colouring", () =>
  reading(archiveOf(4096, 64, oneSpike), async (page) => {
    await page.getByRole("button", { name: "rank 209" }).click();
    for (const layer of ["Mean", "Busiest rank", "Largest"]) {
      for (const range of ["Full range", "Usual range"]) {
        await page.getByRole("button", { name: layer, exact: true }).click();
        await page.getByRole("button", { name: range }).click();
        assert.match(await page.locator(".colours").innerText(), /768$/, `${layer}, ${range}`);
      }
    }
  }));

test("the wheel closes in on the cell that the tooltip names, and + then stays there", () =>
  reading(archiveOf(4096, 64, oneSpike), async (page) => {
    await page.getByRole("button", { name: "Largest", exact: true }).click();
    await page.mouse.click(...(await pointAt(page, 21.5 / 64, 216 / 4096)));
    assert.match(await hover(page, 21.5 / 64, 216 / 4096), /largest 768, rank 209/);
    for (let notch = 0; notch < 24; notch++) {
      await page.mouse.wheel(0, -120);
    }
    await page.getByRole("status").getByText("rank 209, step 21").waitFor();
    await page.keyboard.press("+");
    await page.getByLabel("Zoom in").click();
    assert.equal(await shown(page), "rank 209, step 21");
  }));

test("keys read any cell", () =>
  reading(
    archiveOf(10, 10, (rank, step) => 100 * rank + step),
    async (page) => {
      await page.locator(".surface").focus();
      for (const key of ["ArrowDown", "ArrowDown", "Shift+ArrowLeft"]) {
        await page.keyboard.press(key);
      }
      assert.match(await tooltipOf(page), /^rank 7, step 4 load 704 /);
    },
  ));

test("a tap reads a cell", { skip: isFirefox && "Playwright cannot tap in Firefox" }, () =>
  reading(
    archiveOf(10, 10, (rank, step) => 100 * rank + step),
    async (page) => {
      await page.touchscreen.tap(...(await pointAt(page, 0.25, 0.35)));
      assert.match(await tooltipOf(page), /^rank 3, step 2 load 302 /);
    },
    { ...PHONE, hasTouch: true },
  ),
);

test("going to a rank marks it, and works again", () =>
  reading(archiveOf(1000, 8, oneSpike), async (page) => {
    await page.getByLabel("Go to rank").fill("500");
    for (let time = 0; time < 2; time++) {
      await page.getByLabel("Go to rank").press("Enter");
      assert.equal(
        await page.getByRole("status").innerText(),
        "ranks 468–531, steps 0–7; rank 500 is marked",
      );
      const { y = 0, height = 0 } = (await page.locator(".mark").boundingBox()) ?? {};
      await page.mouse.move((await pointAt(page, 0.5, 0))[0], y + height / 2);
      assert.match(await tooltipOf(page), /^rank 500,/);
      await page.getByRole("button", { name: "Reset" }).click();
    }
  }));

test("a phone shows a wide map, its named ranks, and whole tooltips", () =>
  reading(
    archiveOf(4096, 64, oneSpike, ["--max-error", "0.001"]),
    async (page) => {
      assert(((await page.locator(".surface").boundingBox())?.width ?? 0) > PHONE.viewport.width / 2 - 20);
      for (const [across, down] of [
        [0.02, 0.02],
        [0.5, 0.5],
        [0.98, 0.98],
      ]) {
        await hover(page, across, down);
        assert(await isInWindow(page.getByRole("tooltip")), `at ${across}`);
      }
      await page.getByRole("button", { name: "rank 209" }).click();
      assert.equal(await shown(page), "ranks 177–240, steps 0–63");
      assert(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    },
    PHONE,
  ));

test("the last ranks' names stay off the status line", () =>
  reading(
    archiveOf(1000, 8, (rank) => (rank >= 995 ? 9 : 1)),
    async (page) => {
      const names = await Promise.all(
        (await page.locator(".landmark").all()).map((name) => name.boundingBox()),
      );
      const boxes = [...names, await page.getByRole("status").boundingBox()].filter((box) => box !== null);
      assert.equal(boxes.length, 6);
      boxes.slice(1).forEach(({ y }, index) => assert(y >= boxes[index].y + boxes[index].height - 1));
    },
  ));

test("an exact value in a lossy archive is called so", () =>
  reading(archiveOf(256, 32, oneSpike, ["--max-error", "0.002"]), async (page) => {
    await page.getByRole("button", { name: "rank 209" }).click();
    assert.match(await hover(page, 21.5 / 32, 32.5 / 64), /load 768 \(exact\) .*keeps this exact value/);
    assert.match(await hover(page, 0.1, 0.1), /^[^(]*Decoded values: each is within 1\.6/);
  }));

test("a count has no digit that is not its own, and words that fit", async () => {
  const flags = ["--lossless", "--region", "count: cells"];
  await reading(
    archiveOf(8, 8, (rank) => 300_000 + 100_001 * rank, flags),
    async (page) => {
      assert.match(await hover(page, 0.5, 1.5 / 8), /count 400,001 rank's total 3,200,008/);
      assert.match(await page.locator("header").innerText(), /rank 7 counts most/);
      assert.doesNotMatch(await page.locator("body").innerText(), /slowest|waiting|busiest/i);
    },
  );
  await reading(
    archiveOf(8, 4096, (rank) => 300_000 + 100_001 * rank, flags),
    async (page) => {
      assert.match(await hover(page, 0.5, 0.5 / 8), /largest 3e5,/);
    },
  );
});

test("a map in boxes says where the other ranks are", () =>
  reading(archiveOf(2 ** 16, 64, oneSpike, ["--max-error", "0.01", "--preset", "fast"]), async (page) => {
    assert.match(
      await page.locator("figcaption").first().innerText(),
      /of each \d+ ranks; wavescale decompress/,
    );
  }));

test("the legend's colours are printed", () =>
  reading(
    archiveOf(4, 4, (rank) => rank),
    async (page) => {
      const adjust = (/** @type {Element} */ ramp) => getComputedStyle(ramp).printColorAdjust;
      assert.equal(await page.locator(".ramp").evaluate(adjust), "exact");
    },
  ));

test("a narrow page cuts off no number", () =>
  reading(
    fileURLToPath(new URL("../../configs/samples/lammps-slab", import.meta.url)),
    async (page) => {
      const ends = await page
        .locator("td")
        .evaluateAll((cells) => cells.map((cell) => cell.getBoundingClientRect().right));
      assert(ends.length > 20 && Math.max(...ends) < PHONE.viewport.width);
    },
    PHONE,
  ));

test("regions share the view, and links and Back lead to their places", async () => {
  wavescale(
    "run",
    jsonFile("run.json", { ranks: 256, steps: 24, engine: "loggp", workload: { kind: "amr" } }),
    "--out",
    "run",
  );
  const options = { viewport: { width: 1000, height: 500 } };
  await reading(
    "run",
    async (page) => {
      await page.getByRole("button", { name: "Mean", exact: true }).click();
      await page.getByLabel("Zoom in").click();
      const view = await shown(page);
      const link = page.getByRole("link", { name: "ghosts" });
      await link.click();
      await page.waitForFunction(() => document.querySelectorAll(".surface").length === 2);
      assert(await isInWindow(page.getByLabel("Which to show")));
      assert.equal(await shown(page), view);
      assert.equal(await page.getByRole("button", { pressed: true }).first().innerText(), "Mean");
      await page.evaluate(() => history.back());
      await page.waitForFunction(
        () => location.hash === "" && (document.querySelector("td a")?.getBoundingClientRect().top ?? 0) > 0,
      );
      assert(await isInWindow(link));
    },
    options,
  );
  await reading(
    "run",
    async (page) => {
      assert(await page.evaluate(() => scrollY > 0));
      assert(await isInWindow(page.getByLabel("Which to show")));
    },
    { ...options, hash: "#region-1" },
  );
});
