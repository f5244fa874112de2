// Opens a page in Chromium. The tests in tests/reporting make the pages and run these scripts.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { isDeepStrictEqual } from "node:util";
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

/** Waits until `read` gives `expected`, as a page draws a moment after its address changes. */
export async function settles(read, expected) {
  for (let tries = 0; tries < 100 && !isDeepStrictEqual(await read(), expected); tries++) await setTimeout(50);
  assert.deepEqual(await read(), expected);
}

export const focusedId = (page) => page.evaluate(() => document.activeElement.id);

export const scrolled = (page) => page.evaluate(() => document.querySelector("main").scrollTop || scrollY);

/** Whether all of an element can be seen, with nothing lying over it. */
export const isInView = (locator) =>
  locator.evaluate((node) => {
    const { left, top, bottom } = node.getBoundingClientRect();
    return [top + 2, bottom - 2].every((y) => node.contains(document.elementFromPoint(left + 6, y)));
  });

/** At a phone's width, nothing may reach past the edge of the screen. */
export async function fitsOnAPhone(page) {
  await page.setViewportSize({ width: 360, height: 640 });
  const sticksOut = (nodes) =>
    nodes.filter((node) => node.getBoundingClientRect().right > 360).map((node) => node.outerHTML.slice(0, 80));
  assert.deepEqual(await page.locator("body *").evaluateAll(sticksOut), []);
}

/** The text of every pill and mark must have the contrast that WCAG asks for, in both colour schemes. */
export async function hasReadableLabels(page) {
  const contrasts = (pills) =>
    pills.map((pill) => {
      const canvas = new OffscreenCanvas(1, 1).getContext("2d");
      const luminance = (colour) => {
        canvas.fillStyle = colour;
        canvas.fillRect(0, 0, 1, 1);
        const linear = (part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4);
        const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map((part) => linear(part / 255));
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
      };
      // The backgrounds are translucent, so each is painted over those around it.
      const paint = (node) => {
        if (node.parentElement) paint(node.parentElement);
        return luminance(getComputedStyle(node).backgroundColor);
      };
      const [back, front] = [paint(pill), luminance(getComputedStyle(pill).color)];
      return [pill.textContent, Math.max(back / front, front / back)];
    });
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    const pills = await page.locator(".pill, mark").evaluateAll(contrasts);
    assert.ok(pills.length);
    assert.deepEqual(pills.filter(([, contrast]) => contrast < 4.5), [], colorScheme);
  }
}
