// Opens pages in a headless browser: Chromium, or Firefox if PAGE_BROWSER says "firefox". CHROMIUM and FIREFOX
// name other programs than those on the PATH.
import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import playwright from "playwright-core";

export const isFirefox = process.env.PAGE_BROWSER === "firefox";

/** @param {string} program */
const onPath = (program) => execFileSync("which", [program], { encoding: "utf8" }).trim();

export function launch() {
  // Playwright's `firefox` is its own patched build; a distribution's speaks WebDriver BiDi.
  return isFirefox
    ? playwright._bidiFirefox.launch({ executablePath: process.env.FIREFOX ?? onPath("firefox-esr") })
    : playwright.chromium.launch({
        executablePath: process.env.CHROMIUM ?? onPath("chromium"),
        args: ["--disable-gpu", "--disable-quic", "--disable-sync"],
      });
}

/**
 * Returns once the page is drawn. `problems` gathers what it should never do, then and later.
 * @param {import("playwright-core").Browser} browser
 * @param {string} file
 * @param {import("playwright-core").BrowserContextOptions & { hash?: string }} [options]
 */
export async function open(browser, file, { hash = "", ...options } = {}) {
  const page = await browser.newPage({ viewport: { width: 1240, height: 1400 }, offline: true, ...options });
  page.setDefaultTimeout(Number(process.env.PAGE_TIMEOUT ?? 120_000));
  /** @type {string[]} */
  const problems = [];
  const address = pathToFileURL(file).href;
  page.on("console", (message) => problems.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => problems.push(`error: ${error.stack}`));
  page.on("request", (request) => {
    if (request.url().split("#")[0] !== address && !request.url().startsWith("data:")) {
      problems.push(`request: ${request.url()}`);
    }
  });
  await page.goto(address + hash);
  await page.waitForFunction(() => !document.querySelector("[aria-busy]"));
  return { page, problems };
}
