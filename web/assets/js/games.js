// A list of a run's games.

import { get, runPath } from "./api.js";
import { fill, h, playerLabel } from "./dom.js";

/** @typedef {{ number: number, players: string[], result: string, plies: number, ending: string | null }} Row */

/** @param {import("./dom.js").Visit} visit */
export async function gamesPage({ main, parts: [id], query, signal }) {
  /** @type {{ total: number, offset: number, page_size: number, games: Row[] }} */
  const { total, offset, page_size: size, games } = await get(`${runPath(id)}/games?${query}`, signal);
  const [players, features] = [query.getAll("player").map(playerLabel), query.getAll("feature")];
  const subject =
    players.length > 0
      ? ` of ${players.join(" against ")}`
      : features.length > 0
        ? ` in which one side has ${features.join(" and ")}`
        : "";
  const page = (/** @type {string} */ label, /** @type {number} */ start) => {
    const moved = new URLSearchParams(query);
    moved.set("offset", String(start));
    return start >= 0 && start < total && h("a", { class: "button", href: `#/${runPath(id)}/games?${moved}` }, label);
  };
  const row = (/** @type {Row} */ game) =>
    h(
      "tr",
      {},
      h("td", {}, h("a", { href: `#/${runPath(id)}/games/${game.number}` }, `Game\u00a0${game.number}`)),
      game.players.map((name) => h("td", {}, playerLabel(name))),
      h("td", {}, game.result.replaceAll("1/2", "½").replace("-", "\u2011")),
      h("td", { class: "wide" }, game.plies),
      h("td", { class: "wide" }, game.ending),
    );
  const titles = ["", "White", "Black", "Result", "Plies", "Ending"].map((title, index) =>
    h("th", { class: index > 3 && "wide" }, title),
  );
  fill(
    main,
    h("h1", {}, "Games"),
    h("p", { class: "muted" }, `${total} games${subject}, in `, h("a", { href: `#/${runPath(id)}` }, id)),
    h(
      "div",
      { class: "scroll" },
      h("table", { class: "list" }, h("thead", {}, h("tr", {}, titles)), h("tbody", {}, games.map(row))),
    ),
    h("div", { class: "row" }, page("Earlier", offset - size), page("Later", offset + size)),
  );
}
