// node elements.js REPORT.json: validates it, and opens it in mutation-testing-elements.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import Ajv from "ajv";
import addFormats from "ajv-formats";
import { schema } from "mutation-testing-report-schema";
import { visit } from "./browser.js";

const file = process.argv[2];
const report = JSON.parse(readFileSync(file, "utf8"));
const validate = addFormats(new Ajv()).compile(schema);
assert.ok(validate(report), JSON.stringify(validate.errors));

const bundle = "node_modules/mutation-testing-elements/dist/mutation-test-elements.js";
writeFileSync(`${file}.html`, '<!doctype html><meta charset="utf-8"><mutation-test-report-app>');

await visit(`${file}.html`, async (page) => {
  await page.addScriptTag({ path: fileURLToPath(new URL(bundle, import.meta.url)) });
  await page.locator("mutation-test-report-app").evaluate((app, data) => (app.report = data), report);
  await page.getByText("33.33").first().waitFor();

  await page.getByRole("link", { name: "shop & co.py" }).click();
  await page.locator(".mutant.Survived").first().waitFor();
  for (const { id, location } of report.files["shop & co.py"].mutants) {
    const marked = await page.locator(`span.mutant[data-mutant-id="${id}"]`).allTextContents();
    assert.match(marked.join(""), location.start.line === 10 ? /^(len\(.*\) )?>?=( size)?$/ : /\+/);
  }
});
