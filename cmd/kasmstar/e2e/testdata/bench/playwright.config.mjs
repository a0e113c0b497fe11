// The suite workload in Playwright Test. MODE is traced or untraced.
const { MODE, SHOP_URL, BROWSER, RESULTS } = process.env;

export default {
  testMatch: "playwright_suite.mjs",
  outputDir: RESULTS,
  workers: 2,
  fullyParallel: true,
  use: {
    baseURL: SHOP_URL,
    trace: MODE === "traced" ? "retain-on-failure" : "off",
    launchOptions: { executablePath: BROWSER, args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"] },
  },
};
