// Prints the seconds that a page takes from its address to its drawn heat map, and the CPU seconds of its
// renderer: the best of five new tabs.
import { launch, open } from "../report/browser.js";

const browser = await launch();
let best = Infinity;
let leastCpu = Infinity;
for (let round = 0; round < 5; round++) {
  const { page, problems } = await open(browser, process.argv[2]);
  if (problems.length > 0) {
    throw new Error(problems.join("\n"));
  }
  const afterFrame = () =>
    new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))));
  best = Math.min(best, await page.evaluate(afterFrame));
  const tab = await page.context().newCDPSession(page);
  await tab.send("Performance.enable");
  const { metrics } = await tab.send("Performance.getMetrics");
  leastCpu = Math.min(leastCpu, metrics.find(({ name }) => name === "ProcessTime")?.value ?? NaN);
  await page.close();
}
await browser.close();
process.stdout.write(`${(best / 1000).toFixed(2)} | ${leastCpu.toFixed(2)}`);
