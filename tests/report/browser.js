// Opens pages in headless Chromium: the one that CHROMIUM names, or else the one on the PATH.
import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export function launch() {
  const executablePath =
    process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic", "--disable-sync"] });
}

/**
 * Returns once the page is drawn. `problems` gathers what it should never do, then and later.
 * @param {import("playwright-core").Browser} browser
 * @param {string} file
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
export async function open(browser, file, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1240, height: 1400 }, offline: true, ...options });
  page.setDefaultTimeout(120_000);
  /** @type {string[]} */
  const problems = [];
  const address = pathToFileURL(file).href;
  page.on("console", (message) => problems.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => problems.push(`error: ${error.stack}`));
  page.on("request", (request) => {
    if (request.url() !== address && !request.url().startsWith("data:")) {
      problems.push(`request: ${request.url()}`);
    }
  });
  await page.goto(address);
  await page.waitForFunction(() => !document.querySelector("[aria-busy]"));
  return { page, problems };
}
