// node review.js PAGE PICKED.mbr ALL.mbr: saves the operator with most support in the one, and all in the other.

import assert from "node:assert/strict";
import { MARKUP, visit } from "./browser.js";

await visit(process.argv[2], async (page) => {
  const cards = page.locator(".operator");
  const saveTo = async (path) => {
    const [download] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
    await download.saveAs(path);
  };
  const total = await cards.count();
  assert.ok(total >= 2);
  assert.ok(await page.locator("#download").isDisabled());

  assert.match(await cards.first().locator(".rewrite").textContent(), /^`.*` => `.*`( where .*)?$/);
  const evidence = cards.first().locator(".evidence").first();
  assert.ok((await evidence.textContent()).includes(`Fix ${MARKUP}`));
  assert.match(await evidence.locator("a").getAttribute("href"), /^https:.*\/pull\/\d+$/);
  assert.ok((await evidence.locator(".removed").textContent()).includes(`"${MARKUP}")`));
  assert.ok((await evidence.locator(".added").textContent()).includes(", None)"));

  await page.locator("nav").getByRole("link", { name: /^if/ }).click();
  await page.locator("nav a[aria-current]", { hasText: /^if/ }).waitFor();
  for (const name of await cards.locator("label").allTextContents()) assert.match(name, /^if\./);
  await page.getByRole("link", { name: "All operators" }).click();
  await page.locator("nav a[aria-current]", { hasText: "All" }).waitFor();

  await page.getByRole("button", { name: "Pick all shown" }).click();
  assert.equal(await page.getByRole("status").textContent(), `${total} picked`);
  await saveTo(process.argv[4]);
  await page.getByRole("button", { name: "Clear" }).click();
  await cards.first().getByRole("checkbox").check();

  await page.getByRole("searchbox").fill("no such words");
  assert.equal(await cards.count(), 0);
  await saveTo(process.argv[3]);
});
