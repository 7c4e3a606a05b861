// A run's page: its results, or while it has none its progress, a board and the standings so far.

import { follow, get, post, runPath } from "./api.js";
import { Board } from "./board.js";
import { button, fill, guarded, h, playerLabel, reportNodes } from "./dom.js";
import { showResults } from "./results.js";

/** @typedef {{ players: string[], positions: import("./board.js").View[] }} Game */

const STANDINGS_INTERVAL = 1000;
const PLY_INTERVAL = 350;

/** @param {import("./api.js").Progress} progress */
function inWords({ state, stage, done, total, games_per_second: rate }) {
  if (state !== "running") return state === "queued" ? "Waiting for another run to end." : "Writing the report…";
  const seconds = rate ? (total - done) / rate : 0;
  const left = seconds > 120 ? `${Math.round(seconds / 60)} minutes` : `${Math.ceil(seconds)} seconds`;
  const pace = rate ? `, ${rate.toFixed(rate < 10 ? 2 : 0)} a second, ${left} left` : "";
  return stage ? `The ${stage}: ${done} of ${total} games${pace}.` : "Starting the engines…";
}

/**
 * A board that plays through a game, and then through the latest that it has been offered.
 * @param {AbortSignal} signal
 */
function theatre(signal) {
  const board = new Board();
  /** @type {{ next: Game | null, shown: Game | null, ply: number }} */
  const reel = { next: null, shown: null, ply: 0 };
  const step = () => {
    if (reel.next && reel.ply >= (reel.shown?.positions.length ?? 0))
      Object.assign(reel, { shown: reel.next, next: null, ply: 0 });
    if (!reel.shown || reel.ply >= reel.shown.positions.length) return;
    board.show(reel.shown.positions[reel.ply++], { players: reel.shown.players.map(playerLabel) });
  };
  const timer = setInterval(step, PLY_INTERVAL);
  signal.addEventListener("abort", () => clearInterval(timer));
  return { element: board.element, offer: (/** @type {Game | null} */ game) => (reel.next = game) };
}

/** @param {import("./dom.js").Visit} visit */
export async function runPage({ main, parts: [id], query, signal }) {
  /** @type {import("./api.js").Run} */
  const run = await get(runPath(id), signal);
  if (run.state === "complete") return showResults(main, run, query.get("part"), signal);

  const reload = () => dispatchEvent(new HashChangeEvent("hashchange"));
  const isActive = !["stopped", "failed"].includes(run.state);
  const status = h(
    "p",
    { id: "status" },
    isActive ? "Starting…" : (run.error ?? "This run is stopped. Its finished games are kept."),
  );
  const [bar, standings, stage] = [h("progress", { hidden: !isActive }), h("div"), isActive ? theatre(signal) : null];
  const control = isActive
    ? button("Stop", () => post(`${runPath(id)}/stop`, {}))
    : button("Resume", () => post(`${runPath(id)}/resume`, {}).then(reload), {
        class: "button main",
        disabled: !run.config,
      });
  const games = h("a", { class: "button", href: `#/${runPath(id)}/games` }, "Games so far");
  const board = stage && h("div", {}, h("h2", {}, "A game just played"), stage.element);
  fill(
    main,
    h("h1", {}, id),
    status,
    bar,
    h("div", { class: "row" }, control, games),
    h("div", { class: "columns" }, standings, board),
  );

  const refresh = async () => {
    /** @type {{ standings: string, game: Game | null }} */
    const live = await get(`${runPath(id)}/live`, signal);
    fill(
      standings,
      live.standings
        ? reportNodes(live.standings)
        : h("p", { class: "muted" }, "The standings come with the first games."),
    );
    stage?.offer(live.game);
  };
  if (!isActive) return refresh();

  const events = follow(id);
  let due = 0;
  const onProgress = guarded(async (/** @type {MessageEvent<string>} */ event) => {
    /** @type {import("./api.js").Progress} */
    const progress = JSON.parse(event.data);
    fill(status, inWords(progress));
    Object.assign(bar, { max: progress.total, value: progress.done });
    if (Date.now() < due || document.hidden) return;
    due = Infinity;
    await refresh().finally(() => (due = Date.now() + STANDINGS_INTERVAL));
  });
  events.addEventListener("progress", onProgress, { signal });
  for (const kind of ["complete", "stopped", "error"]) {
    const onEnd = (/** @type {Event} */ event) =>
      event instanceof MessageEvent ? reload() : fill(status, "The lab does not answer. Trying again…");
    events.addEventListener(kind, onEnd, { signal });
  }
}
