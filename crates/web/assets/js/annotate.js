// A game with its errors marked. The tab keeps the game and its remarks through reloads.

import { post } from "./api.js";
import { Analysis } from "./board/analysis.js";
import { button, fill, h, revisit, save } from "./dom.js";
import { blame, field, submitting, textOf } from "./form.js";
import { counted, playerLabel } from "./words.js";

/** @typedef {{ accuracy: number | null, inaccuracies: number, mistakes: number, blunders: number }} Player */
/** @typedef {import("./board/analysis.js").Slip} Slip */
/** @typedef {{ game: import("./board/analysis.js").Game, slips: Slip[], players: Player[] }} Annotated */

const GAME = "game to annotate";
const ANSWER = "annotated game";

/** @param {string} pgn */
export function annotate(pgn) {
  sessionStorage.setItem(GAME, pgn);
  sessionStorage.removeItem(ANSWER);
  if (location.hash === "#/annotate") revisit();
  else location.hash = "/annotate";
}

/** @param {string} pgn */
function gameForm(pgn) {
  const text = h("textarea", { name: "pgn", rows: 6, spellcheck: "false", required: true }, pgn);
  const file = h("input", { type: "file", accept: ".pgn,.txt" });
  file.addEventListener("change", async () => file.files?.[0] && annotate(await file.files[0].text()));

  return h(
    "form",
    { class: "panel", onsubmit: submitting((form) => annotate(textOf(form, "pgn"))) },
    field("A file, whose first game is taken", file),
    field("Or its PGN", text),
    h("div", { class: "row" }, h("button", { class: "button main" }, "Annotate")),
  );
}

/** @param {Annotated} annotated */
function accuracies({ game: { tags }, players }) {
  const line = (/** @type {Player} */ { accuracy, inaccuracies, mistakes, blunders }, /** @type {number} */ side) => {
    const errors = [
      `${inaccuracies} ${inaccuracies === 1 ? "inaccuracy" : "inaccuracies"}`,
      counted(mistakes, "mistake"),
      counted(blunders, "blunder"),
    ];
    const name = h("b", {}, playerLabel([tags.White, tags.Black][side] ?? "?"));
    return h(
      "li",
      {},
      name,
      `: accuracy ${accuracy === null ? "unknown" : `${accuracy.toFixed(0)}%`}, ${errors.join(", ")}.`,
    );
  };
  return h("ul", { id: "accuracy" }, players.map(line));
}

/** @param {import("./dom.js").Visit} visit */
export async function annotatePage({ main, query, signal }) {
  const pgn = sessionStorage.getItem(GAME) ?? "";
  const heading = h("h1", {}, "Annotate a game");
  const form = gameForm(pgn);
  if (!pgn) return void fill(main, heading, form);

  fill(main, heading, h("p", { class: "muted", role: "status" }, "The engine is going through the game…"));
  /** @type {Annotated | undefined} */
  const annotated =
    JSON.parse(sessionStorage.getItem(ANSWER) ?? "null") ??
    (await post("annotate", { pgn }, signal).catch((error) => void blame(form, error)));
  if (!annotated) return void fill(main, heading, form);

  sessionStorage.setItem(ANSWER, JSON.stringify(annotated));
  const analysis = new Analysis(annotated.game, signal, annotated.slips);
  const download = button("Annotated PGN", () => save("annotated.pgn", `${annotated.game.pgn}\n`));
  fill(main, heading, accuracies(annotated), analysis.columns([download]), h("h2", {}, "Another game"), form);
  analysis.resume(query);
}
