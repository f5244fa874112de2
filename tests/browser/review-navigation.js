// node review-navigation.js PAGE REJECTED.mbr: decisions, search and order through reload and Back.
// It rejects the first operator, and saves it there.

import assert from "node:assert/strict";
import { fitsOnAPhone, focusedId, hasReadablePills, settles, visit } from "./browser.js";

await visit(process.argv[2], async (page) => {
  const cards = page.locator(".operator");
  const names = () => cards.locator("label").allTextContents();
  const status = () => page.getByRole("status").textContent();
  const open = (name) => page.locator("nav").getByRole("link", { name }).click();
  const [search, order] = [page.getByRole("searchbox"), page.getByRole("combobox")];
  const all = await names();

  await cards.first().getByRole("button", { name: "Reject" }).click();
  await cards.last().getByRole("checkbox").check();
  await page.reload();
  assert.equal(await status(), "1 picked, 1 rejected");
  assert.ok(await cards.last().getByRole("checkbox").isChecked());

  await page.getByRole("button", { name: "Clear" }).click();
  assert.equal(await status(), "0 picked, 1 rejected");
  await page.getByRole("button", { name: "Undo" }).click();
  await open("Picked");
  await settles(names, all.slice(-1));
  await open("Rejected");
  await settles(names, all.slice(0, 1));
  await page.goBack();
  await settles(names, all.slice(-1));
  await page.goBack();
  await settles(names, all);

  // The words are only in a diff and in a path.
  await order.selectOption("weight");
  await search.fill("onerror lookups.py");
  const found = await names();
  assert.ok(found.length > 0 && found.length < all.length);
  assert.deepEqual(new Set(await cards.first().locator("mark.found").allTextContents()), new Set(["onerror", "lookups.py"]));
  await page.goto("about:blank");
  await page.goBack();
  await settles(names, found);
  assert.deepEqual([await search.inputValue(), await order.inputValue()], ["onerror lookups.py", "weight"]);
  assert.equal(await status(), "1 picked, 1 rejected");

  await search.fill("");
  for (let presses = 0; (await focusedId(page)) !== "download"; presses++) {
    assert.ok(presses < 7, "Download is too far from the search");
    await page.keyboard.press("Tab");
  }
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#download-rejected")]);
  await download.saveAs(process.argv[3]);

  await hasReadablePills(page);
  await fitsOnAPhone(page);
});
