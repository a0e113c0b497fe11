// playwright_peer.mjs usual|tuned WORKLOAD URL BROWSER: the page workloads in Playwright.
// "usual" finds by role and text, as its guide advises. "tuned" uses CSS and waits on frames.
import assert from "node:assert";
import { chromium } from "playwright-core";

const [mode, workload, url, executablePath] = process.argv.slice(2);
const tuned = mode === "tuned";

const browser = await chromium.launch({ executablePath, args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"] });
const page = await browser.newPage();
const press = (name, selector) => (tuned ? page.locator(selector) : page.getByRole("button", { name, exact: true })).click();

async function repeat(times, step) {
  for (let n = 1; n <= times; n++) await step(n);
}

async function add(n) {
  await press("Add", "#add");
  await (tuned ? page.locator("#total") : page.getByRole("status")).filter({ hasText: RegExp(`^${n}$`) }).waitFor();
}

async function awaitStamp() {
  await press("Later", "#later");
  await (tuned ? page.waitForFunction("document.getElementById('stamp').textContent") : page.getByText("Shown at").waitFor());
}

async function ship() {
  await repeat(10, () => press("Ship 1998", "[value='1998']"));
  assert.equal(await page.locator("#shipped").textContent(), "Order 1998 shipped 10 times");
}

try {
  await page.goto(url);
  await { cold: () => add(1), pairs: () => repeat(200, add), slow: () => repeat(20, awaitStamp), table: ship }[workload]();
} finally {
  await browser.close();
}
