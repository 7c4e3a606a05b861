// Which page the address names.

import { annotatePage } from "./annotate.js";
import { complain, fill, h, withdrawComplaint } from "./dom.js";
import { featuresPage } from "./features.js";
import { inventPage } from "./invent/page.js";
import { playPage } from "./play/page.js";
import { replayPage } from "./replay.js";
import { gamesPage } from "./runs/games.js";
import { homePage } from "./runs/home.js";
import { runPage } from "./runs/live.js";
import { comparePage } from "./runs/results.js";
import { trashPage } from "./runs/trash.js";
import { experimentPage } from "./start/experiment.js";
import { discoveryPage, guidePage, studyPage } from "./start/others.js";
import { matchPage, tuningPage } from "./start/players.js";

/** @type {[RegExp, (visit: import("./dom.js").Visit) => Promise<void>][]} */
const PAGES = [
  [/^\/?$/, homePage],
  [/^\/new$/, experimentPage],
  [/^\/new\/match$/, matchPage],
  [/^\/new\/tuning$/, tuningPage],
  [/^\/new\/study$/, studyPage],
  [/^\/new\/discovery$/, discoveryPage],
  [/^\/new\/guide$/, guidePage],
  [/^\/features$/, featuresPage],
  [/^\/annotate$/, annotatePage],
  [/^\/trash$/, trashPage],
  [/^\/runs\/([^/]+)$/, runPage],
  [/^\/runs\/([^/]+)\/games$/, gamesPage],
  [/^\/runs\/([^/]+)\/games\/(\d+)$/, replayPage],
  [/^\/compare$/, comparePage],
  [/^\/play$/, playPage],
  [/^\/rules$/, inventPage],
];

let leaving = new AbortController();

async function visit() {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  const [path, query] = location.hash.slice(1).split("?");

  const main = h("main");
  document.querySelector("main")?.replaceWith(main);
  withdrawComplaint();
  for (const link of document.querySelectorAll("body > nav a")) {
    link.ariaCurrent = link.getAttribute("href") === `#/${path.split("/")[1] ?? ""}` ? "page" : null;
  }

  try {
    const [pattern, page] = PAGES.find(([pattern]) => pattern.test(path)) ?? [];
    if (!pattern || !page) throw new Error("There is no such page.");

    const parts = (pattern.exec(path) ?? []).slice(1).map(decodeURIComponent);
    await page({ main, parts, query: new URLSearchParams(query), signal });
    document.title = `${main.querySelector("h1")?.textContent} · assay`;
  } catch (error) {
    if (signal.aborted) return;
    complain(error);
    fill(main, h("h1", {}, "This page cannot be shown"), h("p", {}, h("a", { href: "#/" }, "Back to the start")));
  }
}

document.getElementById("problem")?.addEventListener("click", () => withdrawComplaint());
addEventListener("hashchange", visit);
await visit();
