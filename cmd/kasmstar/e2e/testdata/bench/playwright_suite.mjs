import { expect, test } from "@playwright/test";

for (let order = 0; order < 40; order++) {
  test(`order ${order}`, async ({ page }) => {
    await page.goto("/orders?rows=40");
    for (let n = 1; n <= 4; n++) {
      await page.getByRole("button", { name: `Ship ${order}`, exact: true }).click();
      await expect(page.locator("#shipped")).toHaveText(`Order ${order} shipped ${n} times`);
    }
  });
}
