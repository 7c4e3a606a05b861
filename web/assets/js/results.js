// Finished runs. The tables and charts are those of the run's own report.

import { post, runPath, send } from "./api.js";
import { fill, h, reportNodes } from "./dom.js";

/**
 * @param {HTMLElement} main
 * @param {import("./api.js").Run} run
 * @param {string | null} part The folder of one variant, in a report on several.
 * @param {AbortSignal} signal
 */
export async function showResults(main, { id, files = [] }, part, signal) {
  const address = (/** @type {string} */ name) =>
    `/api/${runPath(id)}/files/${name.split("/").map(encodeURIComponent).join("/")}`;
  const report = await send(address(`${part ? `${part}/` : ""}report.html`), { signal });
  const [games, hasGames] = [`#/${runPath(id)}/games`, files.includes("games.pgn")];
  fill(main, reportNodes(await report.text()));
  for (const link of main.querySelectorAll("a")) {
    link.href = `#/${runPath(id)}?part=${encodeURIComponent(link.getAttribute("href")?.split("/")[0] ?? "")}`;
  }
  for (const source of main.querySelectorAll("[data-games]")) {
    const open = () =>
      (location.hash = `${games}?${new URLSearchParams(JSON.parse(source.getAttribute("data-games") ?? ""))}`);
    if (!hasGames) source.removeAttribute("data-games");
    else if (source instanceof HTMLElement)
      fill(
        source,
        h("a", { href: `${games}?${new URLSearchParams(JSON.parse(source.dataset.games ?? ""))}` }, source.textContent),
      );
    else source.addEventListener("click", open);
  }
  const download = (/** @type {string} */ name) =>
    h("a", { class: "button", href: address(name), download: name.split("/").pop() }, name);
  const hint = hasGames && h("span", { class: "muted" }, "Click an agent, a feature or a tile to see its games.");
  main
    .querySelector("header")
    ?.after(h("div", { class: "row" }, hasGames && h("a", { class: "button main", href: games }, "Games"), hint));
  main.append(h("h2", {}, "Downloads"), h("div", { class: "row", id: "downloads" }, files.map(download)));
}

/** @param {import("./dom.js").Visit} visit */
export async function comparePage({ main, query, signal }) {
  /** @type {{ html: string }} */
  const { html } = await post("compare", { runs: query.getAll("run") }, signal);
  fill(main, reportNodes(html));
}
