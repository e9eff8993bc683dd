// Prints the seconds that a page takes from its address to its drawn heat map: the best of five new tabs.
import { launch, open } from "../report/browser.js";

const browser = await launch();
let best = Infinity;
for (let round = 0; round < 5; round++) {
  const { page, problems } = await open(browser, process.argv[2]);
  if (problems.length > 0) {
    throw new Error(problems.join("\n"));
  }
  const afterFrame = () =>
    new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))));
  best = Math.min(best, await page.evaluate(afterFrame));
  await page.close();
}
await browser.close();
process.stdout.write((best / 1000).toFixed(2));
