// The first page: what the lab does, and the runs so far.

import { get, runPath, send } from "./api.js";
import { button, fill, guarded, h } from "./dom.js";

/** @typedef {import("./api.js").Run} Run */

/**
 * @param {string} title
 * @param {string} text
 */
function cardText(title, text) {
  return [h("h3", {}, title), h("p", { class: "muted" }, text)];
}

/** @param {AbortSignal} signal */
function dropZone(signal) {
  /** @type {HTMLInputElement} */
  const input = h("input", { type: "file", accept: ".pgn,.gz,.zst", onchange: () => upload(input.files?.[0]) });
  const [title, hint] = cardText("Analyse a PGN", "Drop a file here, or click. Any engines or people.");
  const zone = h("label", { class: "card" }, title, hint, input);
  const upload = guarded(async (/** @type {File | undefined} */ file) => {
    if (!file) return;
    const before = hint.textContent;
    fill(hint, `Reading ${file.name}…`);
    try {
      const response = await send(`/api/analyze?name=${encodeURIComponent(file.name)}`, { method: "POST", body: file });
      location.hash = `/${runPath((await response.json()).id)}`;
    } finally {
      fill(hint, before);
      input.value = "";
    }
  });
  for (const kind of ["dragover", "dragleave", "drop"]) {
    const handle = (/** @type {Event} */ event) => {
      event.preventDefault();
      zone.classList.toggle("over", kind === "dragover");
      if (kind === "drop" && event instanceof DragEvent) upload(event.dataTransfer?.files[0]);
    };
    document.addEventListener(kind, handle, { signal });
  }
  return zone;
}

/** @param {Run} run */
function runRow({ id, state, title, config, changed }) {
  const box = h("input", {
    type: "checkbox",
    value: id,
    disabled: state !== "complete",
    "aria-label": `Compare ${id}`,
  });
  const when = changed ? new Date(1000 * changed).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }) : "";
  const about = h("div", { class: "muted" }, title ?? (config ? `A ${config.design} experiment` : ""));
  return h(
    "tr",
    {},
    h("td", {}, box),
    h("td", {}, h("a", { href: `#/${runPath(id)}` }, id), about),
    h("td", {}, h("span", { class: `badge ${state}` }, state)),
    h("td", { class: "wide muted" }, when),
  );
}

/** @param {import("./dom.js").Visit} visit */
export async function homePage({ main, signal }) {
  /** @type {Run[]} */
  const runs = await get("runs", signal);
  const ticked = () => Array.from(table.querySelectorAll("input")).filter((box) => box.checked);
  const compare = button("Compare the ticked runs", () => {
    location.hash = `/compare?${new URLSearchParams(ticked().map((box) => ["run", box.value]))}`;
  });
  compare.disabled = true;
  const onchange = () => (compare.disabled = ticked().length < 2);
  /** @type {HTMLTableElement} */
  const table = h("table", { class: "list", onchange }, h("tbody", {}, runs.map(runRow)));
  const card = (/** @type {string[]} */ ...[href, title, text]) =>
    h("a", { class: "card", href }, cardText(title, text));
  fill(
    main,
    h("h1", {}, "Which parts of an engine win games?"),
    h(
      "p",
      { class: "lead" },
      "The lab switches an engine's features on and off, plays thousands of games of chess or a variant, and " +
        "tells you what each is worth in Elo, how sure that is, and which work together.",
    ),
    h(
      "div",
      { class: "cards" },
      card("#/runs/sample", "Explore a sample result", "Effects, synergies and games, with nothing to wait for."),
      card("#/new", "Run an experiment", "Pick a variant and features, and watch the intervals narrow."),
      dropZone(signal),
    ),
    h("h2", {}, "Runs"),
    h("p", { class: "muted" }, "Those from the command line are here too."),
    table,
    h("div", { class: "row" }, compare),
  );
}
