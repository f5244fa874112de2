// node results-studies.js PAGE ID…: the why, the suggested test, and a line with many mutants and tests.
// The page is that of `studied_run` in tests/reporting/browser.rs, and the ids are those of that line.

import assert from "node:assert/strict";
import { MARKUP, fitsOnAPhone, hasReadableLabels, isInView, visit } from "./browser.js";

await visit(process.argv[2], async (page) => {
  const start = page.url();
  const gap = page.locator(".gap", { hasText: "self.tax" });
  assert.match(await gap.locator(".why").first().textContent(), /invoice\.tax/);
  assert.match(await gap.locator(".suggestion").first().textContent(), /assert invoice\.tax == 401.*pins what/s);
  assert.ok((await gap.locator(".suggestion").first().textContent()).includes(MARKUP));
  await hasReadableLabels(page);

  for (let number = 0; number < 25; number += 4) {
    await page.getByRole("searchbox").fill(`test_sizes[${number}]`);
    assert.equal(await page.locator(".gap").count(), 1);
    assert.ok(await page.locator(".tests mark.found").first().isVisible());
  }

  for (const id of process.argv.slice(3)) {
    await page.goto("about:blank");
    await page.goto(`${start}#mutant=${id}`);
    assert.ok(await isInView(page.locator(".line", { hasText: "return [200" })), id);
    assert.ok(await isInView(page.locator(`#mutant-${id} .diff`).first()), id);
  }
  await page.goto(start);
  await fitsOnAPhone(page);
});
