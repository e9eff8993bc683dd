// Makes pages, and reads them as a user would. WAVESCALE names the program.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { launch, open } from "./browser.js";

/** @typedef {import("playwright-core").Page} Page */

export const folder = mkdtempSync(join(tmpdir(), "wavescale-"));
const browser = await launch();
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** @param {string[]} words */
export function wavescale(...words) {
  execFileSync(process.env.WAVESCALE ?? "wavescale", words, { cwd: folder, stdio: "pipe" });
}

/** @type {(ranks: number, steps: number, load: (rank: number, step: number) => number, flags?: string[]) => string} */
export function archiveOf(ranks, steps, load, flags = ["--lossless"]) {
  const header = `{'descr': '<f8', 'fortran_order': False, 'shape': (${ranks}, ${steps}), }`.padEnd(117);
  const values = new Float64Array(ranks * steps).map((_, cell) =>
    load(Math.floor(cell / steps), cell % steps),
  );
  const start = Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}\n`, "latin1");
  writeFileSync(join(folder, "load.npy"), Buffer.concat([start, Buffer.from(values.buffer)]));
  wavescale("compress", "load.npy", "load.wsl", ...flags);
  return "load.wsl";
}

/**
 * Runs the checks on a page, which must also stay quiet and offline.
 * @type {(file: string, checks: (page: Page) => Promise<void>, options?: Parameters<typeof open>[2]) => Promise<void>}
 */
export async function opening(file, checks, options) {
  const { page, problems } = await open(browser, join(folder, file), options);
  await checks(page);
  assert.deepEqual(problems, []);
  await page.close();
}

/** The same for the report of a source. @type {typeof opening} */
export function reading(source, checks, options) {
  wavescale("report", source, "--out", "page.html", "--figures", "figures");
  return opening("page.html", checks, options);
}

/**
 * A point of the heat map on the screen, from shares of its width and height.
 * @type {(page: Page, across: number, down: number) => Promise<[number, number]>}
 */
export async function pointAt(page, across, down) {
  await page.locator(".surface:visible").scrollIntoViewIfNeeded();
  const box = await page.locator(".surface:visible").boundingBox();
  assert(box);
  return [box.x + across * box.width, box.y + down * box.height];
}

/** @type {(page: Page, across: number, down: number) => Promise<string>} */
export async function hover(page, across, down) {
  await page.mouse.move(...(await pointAt(page, across, down)));
  return (await page.getByRole("tooltip").innerText()).replace(/\s+/g, " ");
}

/**
 * The colours down the heat map, a pixel at a time.
 * @type {(page: Page, across: number) => Promise<string[]>}
 */
export function coloursDown(page, across) {
  return page.locator(".surface:visible").evaluate((/** @type {HTMLElement} */ surface, share) => {
    const { offsetLeft, offsetTop, offsetWidth, offsetHeight } = surface;
    // From a copy, since Chromium warns about reading one canvas often.
    const copy = new OffscreenCanvas(1, offsetHeight).getContext("2d");
    const canvas = surface.parentElement?.querySelector("canvas") ?? new Image();
    copy?.drawImage(canvas, -Math.round(offsetLeft + share * offsetWidth), -offsetTop - 1);
    const pixels = copy?.getImageData(0, 0, 1, offsetHeight).data;
    return Array.from({ length: offsetHeight - 2 }, (_, row) => String(pixels?.slice(4 * row, 4 * row + 3)));
  }, across);
}

/** @type {(page: Page) => Promise<string>} */
export const shown = async (page) => (await page.getByRole("status").innerText()).split(";")[0];

/** @type {(name: string, value: object) => string} */
export function jsonFile(name, value) {
  writeFileSync(join(folder, name), JSON.stringify(value));
  return name;
}

/** @type {(results: { vary: string[], charts?: object[], cases: object[] }) => string} its folder */
export function sweepOf(results) {
  mkdirSync(join(folder, "sweep"), { recursive: true });
  const columns = Object.keys(results.cases[0]);
  jsonFile("sweep/results.json", { schema: 1, title: "", charts: [], columns, ...results });
  return "sweep";
}

/** @param {import("playwright-core").Locator} part */
export function isInWindow(part) {
  return part.evaluate((element) => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    const { clientWidth, clientHeight } = document.documentElement;
    const isWhole = element.clientWidth === 0 || element.scrollWidth <= element.clientWidth + 1;
    return isWhole && right > left && left >= 0 && top >= 0 && right <= clientWidth && bottom <= clientHeight;
  });
}
