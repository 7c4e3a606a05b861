// Finished runs. The tables and charts are those of the run's own report.

import { post, runPath, send } from "../api.js";
import { fill, h, reportNodes } from "../dom.js";
import { duelPanel } from "./duel.js";
import { managementPanel } from "./manage.js";

const REPORTS = ["report.html", "atlas.html"];

/**
 * Makes each figure that says which games lie behind it lead to those.
 * @param {HTMLElement} main
 * @param {string | null} games The address of the list of games, if there are any.
 */
function linkGames(main, games) {
  for (const source of main.querySelectorAll("[data-games]")) {
    const href = `${games}?${new URLSearchParams(JSON.parse(source.getAttribute("data-games") ?? ""))}`;
    if (!games) source.removeAttribute("data-games");
    else if (source instanceof HTMLElement) fill(source, h("a", { href }, source.textContent));
    else source.addEventListener("click", () => (location.hash = href));
  }
}

/**
 * @param {HTMLElement} main
 * @param {import("../api.js").Run} run
 * @param {string | null} part The folder of one variant, in a report on several.
 * @param {AbortSignal} signal
 */
export async function showResults(main, run, part, signal) {
  const { id, files = [] } = run;
  const address = (/** @type {string} */ name) =>
    `/api/${runPath(id)}/files/${name.split("/").map(encodeURIComponent).join("/")}`;

  const report = part ? `${part}/report.html` : REPORTS.find((name) => files.includes(name));
  const isGuide = run.kind === "guide";
  const heading = h(
    "header",
    {},
    h("h1", {}, run.title ?? id),
    h("p", { class: "muted" }, isGuide ? "It is one file, which works offline." : "Its results are in its files."),
  );
  fill(main, report ? reportNodes(await (await send(address(report), { signal })).text()) : heading);
  for (const link of main.querySelectorAll("a")) {
    link.href = `#/${runPath(id)}?part=${encodeURIComponent(link.getAttribute("href")?.split("/")[0] ?? "")}`;
  }

  const games = run.has_games ? `#/${runPath(id)}/games` : null;
  linkGames(main, games);
  const hint = main.querySelector("[data-games]") && "Click a player, a feature or a tile to see its games.";
  const toGames = games && [
    h("a", { class: "button main", href: games }, "Games"),
    h("span", { class: "muted" }, hint),
  ];
  const toGuide = isGuide && h("a", { class: "button main", href: `/api/${runPath(id)}/guide` }, "Read the guide");
  const head = h("div", {}, duelPanel(run.match), h("div", { class: "row" }, toGuide, toGames), managementPanel(run));
  main.querySelector("header")?.after(head);

  const download = (/** @type {string} */ name) =>
    h("a", { class: "button", href: address(name), download: name.split("/").pop() }, name);
  main.append(h("h2", {}, "Downloads"), h("div", { class: "row", id: "downloads" }, files.map(download)));
}

/** @param {import("../dom.js").Visit} visit */
export async function comparePage({ main, query, signal }) {
  /** @type {{ html: string }} */
  const { html } = await post("compare", { runs: query.getAll("run") }, signal);
  fill(main, reportNodes(html));
}
