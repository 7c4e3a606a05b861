// One game of a result.

import { annotate } from "./annotate.js";
import { get, runPath } from "./api.js";
import { Analysis } from "./board/analysis.js";
import { button, fill, h, save } from "./dom.js";

/** @param {import("./dom.js").Visit} visit */
export async function replayPage({ main, parts: [id, number], query, signal }) {
  /** @type {import("./board/analysis.js").Game} */
  const game = await get(`${runPath(id)}/games/${number}`, signal);
  const analysis = new Analysis(game, signal);
  const actions = [
    button("PGN", () => save(`game-${number}.pgn`, `${game.pgn}\n`)),
    button("Annotate", () => annotate(game.pgn)),
  ];

  const { tags } = game;
  const facts = [tags.Variant, tags.Result, tags.AssayEnding ?? tags.Termination].filter(Boolean).join(", ");
  fill(
    main,
    h("h1", {}, `Game ${number}`),
    h("p", { class: "muted" }, `${facts}, in `, h("a", { href: `#/${runPath(id)}` }, id)),
    analysis.columns(actions),
  );
  analysis.resume(query);
}
