// node review-navigation.js PAGE REJECTED.mbr OTHER_PAGE: decisions, search and order through reload and Back.
// It rejects the first operator, and saves it there. The other page is of another project of the same name.

import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { fitsOnAPhone, focusedId, hasReadableLabels, isInView, scrolled, settles, visit } from "./browser.js";

await visit(process.argv[2], async (page) => {
  const cards = page.locator(".operator");
  const names = () => cards.locator("label").allTextContents();
  const status = () => page.getByRole("status").textContent();
  const open = (name) => page.locator("nav").getByRole("link", { name }).click();
  const [search, order] = [page.getByRole("searchbox"), page.getByRole("combobox")];
  const all = await names();

  await page.setViewportSize({ width: 1000, height: 500 });
  await page.keyboard.press("PageDown");
  assert.ok((await scrolled(page)) > 100);
  assert.match(await cards.first().textContent(), /A sample of \d diffs from its 7 fixes/);

  // A double click decides on one operator, though the next takes its place.
  await open("Undecided");
  await page.locator("#list-undecided[aria-current]").waitFor();
  for (const control of [".reject", "input", "label code"]) {
    await cards.first().locator(control).dblclick();
    assert.deepEqual(await names(), all.slice(1), control);
    await page.getByRole("button", { name: "Undo" }).click();
  }
  await open("All operators");
  await page.locator("#list-all[aria-current]").waitFor();

  // A word in an operator's name counts for more than the same word in a diff.
  await search.fill("if");
  assert.deepEqual([(await names()).length, (await names())[0].startsWith("if.")], [all.length, true]);
  await search.fill("");

  await cards.first().getByRole("button", { name: "Reject" }).click();
  await cards.last().getByRole("checkbox").check();
  await page.reload();
  assert.equal(await status(), "1 picked, 1 rejected");
  assert.ok(await cards.last().getByRole("checkbox").isChecked());

  await page.goto(pathToFileURL(process.argv[4]).href);
  assert.equal(await status(), "0 picked");
  await page.getByRole("button", { name: "Pick all shown" }).click();
  await page.goBack();
  await settles(status, "1 picked, 1 rejected");

  await search.fill("lookups.py");
  assert.ok(await page.getByRole("button", { name: "Clear" }).isDisabled());
  await search.fill("");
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

  await hasReadableLabels(page);
  await fitsOnAPhone(page);
  await cards.first().getByRole("checkbox").focus();
  for (let presses = 0; presses < 8; presses++) {
    await page.keyboard.press("Tab");
    const focused = page.locator("main :focus");
    assert.ok(!(await focused.count()) || (await isInView(focused)), await focusedId(page));
  }
});
