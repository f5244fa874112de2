// node results.js PAGE

import assert from "node:assert/strict";
import { MARKUP, visit } from "./browser.js";

await visit(process.argv[2], async (page) => {
  const texts = (selector) => page.locator(selector).allTextContents();

  assert.deepEqual(await texts("h1"), ["The tests catch 33.3% of the mutants"]);
  assert.deepEqual(await texts(".mutant .added"), [
    `    return len("😀 ${MARKUP}") > size`,
    "    return price - 1",
  ]);
  assert.deepEqual(await texts(".mutant mark"), ["=", "+", "-"]);

  await page.getByLabel("1 killed").check();
  assert.equal(await page.locator(".mutant").count(), 3);

  await page.getByRole("link", { name: "shop & co.py:6" }).click();
  await page.locator(".source").waitFor();
  assert.deepEqual(await texts(".source .mutant .added"), ["    return price - 1"]);
  assert.deepEqual(await texts(".line button"), ["1 killed", "1 survived", "1 survived"]);

  await page.locator("#line-10 button").click();
  assert.equal(await page.locator(".mutant").count(), 2);
  assert.ok((await texts("#line-10 code"))[0].includes(MARKUP));

  await page.locator("nav").getByRole("link", { name: "shop & co.py" }).click();
  for (const outcome of ["1 killed", "2 survived"]) await page.getByLabel(outcome).uncheck();
  await page.getByRole("button", { name: "Show 10 lines" }).click();
  assert.equal(await page.locator(".line").count(), 10);
});
