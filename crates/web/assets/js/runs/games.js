// A list of a run's games.

import { get, runPath } from "../api.js";
import { fill, h } from "../dom.js";
import { counted, playerLabel } from "../words.js";

/** @typedef {{ number: number, players: string[], result: string, plies: number, ending: string | null }} Row */

/**
 * Which games a query picks, in words.
 * @param {URLSearchParams} query
 */
function subject(query) {
  const players = query.getAll("player").map(playerLabel);
  const features = query.getAll("feature");
  const parts = [
    players.length > 0 && ` of ${players.join(" against ")}`,
    features.length > 0 && ` in which one side has ${features.join(" and ")}`,
    query.has("stage") && `, in the ${query.get("stage")}`,
    query.has("variant") && `, in ${query.get("variant")}`,
  ];
  return parts.filter(Boolean).join("");
}

/** @param {import("../dom.js").Visit} visit */
export async function gamesPage({ main, parts: [id], query, signal }) {
  const path = `${runPath(id)}/games`;
  /** @type {{ total: number, offset: number, page_size: number, games: Row[] }} */
  const { total, offset, page_size: size, games } = await get(`${path}?${query}`, signal);

  const page = (/** @type {string} */ label, /** @type {number} */ start) => {
    const moved = new URLSearchParams(query);
    moved.set("offset", String(start));
    return start >= 0 && start < total && h("a", { class: "button", href: `#/${path}?${moved}` }, label);
  };
  const row = (/** @type {Row} */ game) =>
    h(
      "tr",
      {},
      h("td", {}, h("a", { href: `#/${path}/${game.number}` }, `Game\u00a0${game.number}`)),
      game.players.map((name) => h("td", {}, playerLabel(name))),
      h("td", {}, game.result.replaceAll("1/2", "½").replace("-", "\u2011")),
      h("td", { class: "wide" }, game.plies),
      h("td", { class: "wide" }, game.ending),
    );

  const titles = ["Game", "White", "Black", "Result", "Plies", "Ending"].map((title, index) =>
    h("th", { class: index > 3 && "wide" }, title),
  );
  const table = h("table", { class: "list" }, h("thead", {}, h("tr", {}, titles)), h("tbody", {}, games.map(row)));
  fill(
    main,
    h("h1", {}, "Games"),
    h(
      "p",
      { class: "muted" },
      `${counted(total, "game")}${subject(query)}, from `,
      h("a", { href: `#/${runPath(id)}` }, id),
    ),
    h("div", { class: "scroll" }, table),
    h("div", { class: "row" }, page("Earlier", offset - size), page("Later", offset + size)),
  );
}
