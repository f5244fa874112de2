// Opens a page in Chromium. The tests in tests/reporting make the pages and run these scripts.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** The markup that the tests put into source code and titles. It must show as it is. */
export const MARKUP = "</script><img src=x onerror=alert(1)>";

function findChromium() {
  const folders = process.env.PATH.split(delimiter);
  const paths = ["google-chrome", "chromium", "chromium-browser"].flatMap((name) =>
    folders.map((folder) => join(folder, name)),
  );
  return process.env.CHROMIUM ?? paths.find(existsSync) ?? assert.fail("no Chromium on PATH");
}

/** Runs `check` on a file. Any error, dialog or use of the network in the page is a failure. */
export async function visit(file, check) {
  const browser = await chromium.launch({ executablePath: findChromium(), args: ["--disable-quic"] });
  try {
    const page = await browser.newPage({ offline: true });
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("request", (request) => /^http/.test(request.url()) && faults.push(request.url()));
    page.on("dialog", (dialog) => {
      faults.push(`a dialog: ${dialog.message()}`);
      return dialog.dismiss();
    });
    await page.goto(pathToFileURL(file).href);
    await check(page);
    assert.equal(await page.locator("img[src=x]").count(), 0);
    assert.deepEqual(faults, []);
  } finally {
    await browser.close();
  }
}
