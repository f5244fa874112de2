// node results-navigation.js PAGE KILLED_ID: links, reload, Back, search and a narrow screen.
// The page is that of `long_run` in tests/reporting/browser.rs.

import assert from "node:assert/strict";
import { fitsOnAPhone, focusedId, hasReadableLabels, isInView, scrolled, settles, visit } from "./browser.js";

const killed = process.argv[3];

await visit(process.argv[2], async (page) => {
  const texts = (selector) => page.locator(selector).allTextContents();
  const top = (selector) => page.locator(selector).evaluate((node) => Math.round(node.getBoundingClientRect().top));
  const start = page.url();

  // The overview has one item for each gap, with the tests that run its line.
  assert.deepEqual(await texts("main h2"), ["30 gaps in the tests"]);
  const gap = page.locator(".gap", { hasText: "step_20" });
  assert.match(await gap.textContent(), /This test runs the line:test_steps.py::test_steps/);

  // The keyboard scrolls the list wherever the focus is.
  for (const reach of [() => {}, () => page.getByRole("searchbox").focus()]) {
    await reach();
    const before = await scrolled(page);
    await page.keyboard.press("PageDown");
    assert.ok((await scrolled(page)) > before + 300);
  }

  // A narrow window and a wide one keep the same gap in view.
  const size = page.viewportSize();
  await gap.evaluate((node) => node.scrollIntoView());
  for (const width of [400, size.width]) {
    await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
    await page.setViewportSize({ ...size, width });
    await settles(() => isInView(gap.locator("h3")), true);
  }

  // Back and a reload find the scroll position, what was open, and the focus.
  await gap.getByText("1 more mutant of this gap").click();
  const link = gap.getByRole("link").last();
  const linkId = await link.getAttribute("id");
  await link.scrollIntoViewIfNeeded();
  const position = await scrolled(page);
  assert.ok(position > 1000);
  await link.press("Enter");
  const marked = `mutant-${linkId.replace("link-", "")}`;
  await settles(() => focusedId(page), marked);
  assert.equal(await page.locator(".mutant[aria-current]").getAttribute("id"), marked);
  for (const returnTo of [() => page.goBack(), () => page.reload()]) {
    await returnTo();
    await settles(() => scrolled(page), position);
    assert.ok(await link.isVisible());
    assert.equal(await focusedId(page), linkId);
  }

  // Ticking an outcome keeps the open cards where they are on the screen.
  await page.goForward();
  await page.locator(".source").waitFor();
  const before = await top(`#${marked}`);
  await page.getByLabel(/killed/).check();
  assert.ok(Math.abs((await top(`#${marked}`)) - before) <= 2);
  await page.reload();
  assert.ok(await page.getByLabel(/killed/).isChecked());
  assert.ok(Math.abs((await top(`#${marked}`)) - before) <= 2);

  // Back leaves it ticked, and ticking one in the overview leads to its list.
  await page.goBack();
  await page.locator(".gap").first().waitFor();
  assert.ok(await page.getByLabel(/killed/).isChecked());
  await page.getByLabel(/accepted/).check();
  assert.ok(await isInView(page.getByRole("heading", { name: "1 accepted" })));

  // A shared link turns its mutant's outcome on, opens only that, and marks it.
  await page.goto("about:blank");
  await page.goto(`${start}#mutant=${killed.slice(0, 7)}`);
  assert.ok(await page.getByLabel(/killed/).isChecked());
  assert.deepEqual(await texts(".mutant .pill"), ["killed"]);
  const box = await page.locator(`#mutant-${killed}[aria-current]`).boundingBox();
  assert.ok(box.y > 0 && box.y + box.height < page.viewportSize().height);

  // Each pill of a line opens its own mutants.
  await page.locator(".line", { hasText: "def checked" }).locator("+ .line").getByText("1 survived").click();
  assert.deepEqual(await texts(".mutant .pill"), ["killed", "survived"]);
  await hasReadableLabels(page);

  await page.goto(`${start}#mutant=000000000000`);
  await settles(async () => (await texts(".notice")).join().startsWith("This report has no mutant"), true);

  // A fold hands the focus to its first line.
  await page.goto(`${start}#file=steps.py&show=accepted`);
  await page.locator(".fold").first().press("Enter");
  assert.match(await page.locator(".line:focus").getAttribute("id"), /^line-/);
  await page.getByRole("button", { name: "1 accepted" }).click();
  assert.match((await texts(".mutant")).join(), /Accepted: <b>fine<\/b>/);

  // A search takes its words in any order, and tells of matches that are not ticked.
  await page.goto(start);
  const search = page.getByRole("searchbox");
  await search.fill("step_17 any.minus");
  assert.equal(await page.locator(".mutant").count(), 1);
  assert.deepEqual([...new Set(await texts("mark.found"))], ["step_17", "any.minus"]);
  await page.reload();
  assert.equal(await search.inputValue(), "step_17 any.minus");
  for (const words of ['"max(a - b" step_17', '"Takes a away" step_17']) {
    await search.fill(words);
    assert.equal(await page.locator(".mutant").count(), 1, words);
  }
  await search.fill(killed);
  assert.deepEqual(await texts(".mutant .pill"), ["killed"]);
  await search.fill("test_checked");
  await page.getByRole("button", { name: "Show them" }).click();
  assert.match((await texts(".mutant.killed")).join(), /Caught by test_steps.py::test_checked/);
  await search.fill("LIMIT");
  assert.match((await texts(".mutant.killed")).join(), /imported|collect/);

  await page.goto(`${start}#mutant=${killed}&show=survived,accepted`);
  await page.locator(".source").waitFor();
  await fitsOnAPhone(page);
  const widths = await page.locator(".line code").evaluateAll((nodes) => nodes.map((node) => node.offsetWidth));
  assert.ok(Math.min(...widths) > 240);
});
