// Headless Chromium, and the person who uses it.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import path from "node:path";

import { chromium } from "playwright-core";

// Without these, Chromium calls Google as it starts.
const offline = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"];

export async function openPage(t) {
  const executablePath = process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, "chromium")).find(existsSync);
  assert.ok(executablePath, "chromium is not on PATH");
  const browser = await chromium.launch({ executablePath, args: offline });
  t.after(() => browser.close());
  return browser.newPage();
}

export const press = (page, name) => page.getByRole("button", { name }).click();

export const atGoogle = (page) => page.getByRole("heading", { name: "Emulator: choose an account" }).waitFor();

// Allows on the consent page and at the emulated Google, and returns the query that the app is called with.
export async function allow(page) {
  await press(page, "Allow");
  await atGoogle(page);
  await press(page, "Allow");
  return backAtApp(page);
}

export async function backAtApp(page) {
  await page.waitForURL(({ pathname }) => pathname === "/callback");
  return new URL(page.url()).searchParams;
}
