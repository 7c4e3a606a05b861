// Which page the address names.

import { complain, fill, h } from "./dom.js";
import { experimentPage } from "./experiment.js";
import { gamesPage } from "./games.js";
import { homePage } from "./home.js";
import { runPage } from "./live.js";
import { playPage } from "./play.js";
import { replayPage } from "./replay.js";
import { comparePage } from "./results.js";
import { rulesPage } from "./rules.js";

/** @type {[RegExp, (visit: import("./dom.js").Visit) => Promise<void>][]} */
const PAGES = [
  [/^\/?$/, homePage],
  [/^\/new$/, experimentPage],
  [/^\/runs\/([^/]+)$/, runPage],
  [/^\/runs\/([^/]+)\/games$/, gamesPage],
  [/^\/runs\/([^/]+)\/games\/(\d+)$/, replayPage],
  [/^\/compare$/, comparePage],
  [/^\/play$/, playPage],
  [/^\/rules$/, rulesPage],
];

const banner = document.getElementById("problem");
let leaving = new AbortController();

async function visit() {
  leaving.abort();
  leaving = new AbortController();
  const [path, query] = location.hash.slice(1).split("?");
  const [main, signal] = [h("main"), leaving.signal];
  document.querySelector("main")?.replaceWith(main);
  banner?.toggleAttribute("hidden", true);
  document
    .querySelectorAll("nav a")
    .forEach((link) => (link.ariaCurrent = link.getAttribute("href") === `#${path}` ? "page" : null));
  try {
    const [pattern, page] = PAGES.find(([pattern]) => pattern.test(path)) ?? [];
    if (!pattern || !page) throw new Error("There is no such page.");
    const parts = (pattern.exec(path) ?? []).slice(1).map(decodeURIComponent);
    await page({ main, parts, query: new URLSearchParams(query), signal });
    document.title = `${main.querySelector("h1")?.textContent} · assay`;
  } catch (error) {
    if (signal.aborted) return;
    complain(error);
    if (!main.hasChildNodes()) fill(main, h("a", { href: "#/" }, "Back to the start"));
  }
}

banner?.addEventListener("click", () => (banner.hidden = true));
addEventListener("hashchange", visit);
await visit();
