// The first page: what the lab does, and every result as it stands.

import { inPageWords } from "../advice.js";
import { get, runPath, send } from "../api.js";
import { announce, button, fill, guarded, h, repeatedly, settled } from "../dom.js";
import { field } from "../form.js";
import { counted, progressInWords, sentence, timeInWords } from "../words.js";
import { duelPanel } from "./duel.js";
import { management } from "./manage.js";

/** @typedef {import("../api.js").Run} Run */
/** @typedef {{ total: number, offset: number, page_size: number, results: Run[], is_cut: boolean, has_sample: boolean }} Page */

const INTERVAL = 1000;
const TICKS_KEY = "ticked results";

/**
 * @param {string} title
 * @param {string} text
 */
function cardText(title, text) {
  return [h("h2", {}, title), h("p", { class: "muted" }, text)];
}

/**
 * Analyses each file into a result of its own. One that fails does not keep the others from being read.
 * @param {File[]} files
 * @param {HTMLElement} hint
 */
async function upload(files, hint) {
  const ids = [];
  const problems = [];
  for (const file of files) {
    fill(hint, `Reading ${file.name}…`);
    try {
      const response = await send(`/api/analyze?name=${encodeURIComponent(file.name)}`, { method: "POST", body: file });
      ids.push(/** @type {Run} */ (await response.json()).id);
    } catch (error) {
      problems.push(sentence(`${file.name}: ${error instanceof Error ? error.message : error}`));
    }
  }

  const links = ids.flatMap((id) => [" ", h("a", { href: `#/${runPath(id)}` }, id)]);
  if (files.length > 1 && ids.length > 0) announce([`${counted(ids.length, "file")} analysed:`, ...links]);
  if (problems.length > 0) throw new Error(problems.join(" "));
  if (ids.length === 1) location.hash = `/${runPath(ids[0])}`;
}

/** @param {AbortSignal} signal */
function dropZone(signal) {
  const input = h("input", { type: "file", accept: ".pgn,.gz,.zst", multiple: true });
  const usualHint = "Drop files here, or click. Any engines or people.";
  const [title, hint] = cardText("Analyse PGN", usualHint);
  const zone = h("label", { class: "card" }, title, hint, input);

  const take = guarded(async (/** @type {FileList | null | undefined} */ files) => {
    await upload(Array.from(files ?? []), hint).finally(() => {
      fill(hint, usualHint);
      input.value = "";
    });
  });
  input.addEventListener("change", () => take(input.files));

  for (const kind of ["dragover", "dragleave", "drop"]) {
    const handle = (/** @type {Event} */ event) => {
      event.preventDefault();
      zone.classList.toggle("over", kind === "dragover");
      if (kind === "drop" && event instanceof DragEvent) take(event.dataTransfer?.files);
    };
    document.addEventListener(kind, handle, { signal });
  }
  return zone;
}

/** One result. It is updated in place, so that a tick or an open form stays. */
class Row {
  box = h("input", { type: "checkbox" });
  #about = h("div", { class: "muted" });
  #duel = h("div");
  #badge = h("span");
  #when = h("span", { class: "muted wide" });
  #forms = h("div");
  #details = h(
    "details",
    { class: "manage", ontoggle: () => this.#manage() },
    h("summary", {}, "Command and more"),
    this.#forms,
  );
  #run;

  /** @param {Run} run */
  constructor(run) {
    this.#run = run;
    this.box.ariaLabel = `Compare ${run.id}`;
    const link = h("a", { href: `#/${runPath(run.id)}` }, run.id);
    const body = h("div", {}, link, this.#about, this.#duel, this.#details);
    this.element = h("li", { class: "result" }, this.box, body, this.#badge, this.#when);
  }

  #manage() {
    fill(this.#forms, this.#details.open && management(this.#run));
  }

  /** @param {Run} run */
  update(run) {
    const hasChanged = run.state !== this.#run.state;
    this.#run = run;
    if (hasChanged) this.#manage();

    this.box.disabled = !run.is_comparable;
    this.box.checked &&= run.is_comparable;
    this.box.title = run.is_comparable ? "" : "It has no effects to compare";

    const progress = run.progress ?? run.played;
    const detail = run.error ?? run.title ?? (progress?.total ? progressInWords(progress) : null);
    this.#about.textContent = [sentence(run.kind), detail && sentence(inPageWords(detail))].filter(Boolean).join(" ");
    Object.assign(this.#badge, { className: `badge ${run.state}`, textContent: run.state });
    this.#when.textContent = run.changed ? timeInWords(run.changed) : "";
    fill(this.#duel, duelPanel(run.match));
  }
}

class Results {
  search = h("input", { type: "search", name: "search" });
  list = h("ul", { class: "results", onchange: () => this.#keepTicks() });
  count = h("span", { class: "muted" });
  newer = button("Newer", () => this.#turn(-1));
  older = button("Older", () => this.#turn(1));
  compare = button("Compare the ticked runs", () => {
    location.hash = `/compare?${new URLSearchParams(Array.from(this.#ticked, (id) => ["run", id]))}`;
  });

  /** @type {Map<string, Row>} */
  #rows = new Map();
  /** @type {Set<string>} On any page. The tab keeps them. */
  #ticked = new Set(JSON.parse(sessionStorage.getItem(TICKS_KEY) ?? "[]"));
  #offset = 0;
  #pageSize = 0;
  #signal;

  /** @param {AbortSignal} signal */
  constructor(signal) {
    this.#signal = signal;
    const search = settled(150, signal, async () => void (await this.#turn(-Infinity)));
    this.search.addEventListener("input", search);
  }

  #keepTicks() {
    for (const [id, { box }] of this.#rows) {
      if (box.checked) this.#ticked.add(id);
      else this.#ticked.delete(id);
    }
    sessionStorage.setItem(TICKS_KEY, JSON.stringify(Array.from(this.#ticked)));
    this.compare.disabled = this.#ticked.size < 2;
  }

  #query() {
    return String(new URLSearchParams({ search: this.search.value, offset: String(this.#offset) }));
  }

  /** @param {number} pages */
  #turn(pages) {
    this.#offset = Math.max(0, this.#offset + pages * this.#pageSize);
    return this.refresh();
  }

  /** @param {Run[]} results */
  #show(results) {
    const rows = results.map((run) => {
      const row = this.#rows.get(run.id) ?? new Row(run);
      this.#rows.set(run.id, row);
      row.box.checked = this.#ticked.has(run.id);
      row.update(run);
      return row;
    });

    this.#rows = new Map(Array.from(this.#rows).filter(([, row]) => rows.includes(row)));
    for (const element of Array.from(this.list.children)) {
      if (!rows.some((row) => row.element === element)) element.remove();
    }

    // Moving an element would take the focus from it.
    rows.forEach(({ element }, place) => {
      const isHeld = element.isConnected && element.contains(document.activeElement);
      if (this.list.children[place] !== element && !isHeld) this.list.insertBefore(element, this.list.children[place]);
    });
    this.#keepTicks();
  }

  async refresh() {
    const query = this.#query();
    /** @type {Page} */
    const page = await get(`results?${query}`, this.#signal);
    if (query !== this.#query()) return page;

    const { total, offset, results } = page;
    this.#offset = offset;
    this.#pageSize = page.page_size;
    // One that has been renamed or deleted could never be unticked.
    const isWhole = this.search.value === "" && total === results.length;
    if (isWhole) this.#ticked = new Set(results.map(({ id }) => id).filter((id) => this.#ticked.has(id)));
    this.#show(results);

    const range = total > results.length ? `${offset + 1} to ${offset + results.length} of ` : "";
    fill(
      this.count,
      range,
      counted(total, "result"),
      page.is_cut && ". There are more folders than the lab looks into.",
    );
    this.newer.hidden = offset === 0;
    this.older.hidden = offset + page.page_size >= total;
    return page;
  }
}

/** @param {import("../dom.js").Visit} visit */
export async function homePage({ main, signal }) {
  const results = new Results(signal);
  const { has_sample: hasSample } = await results.refresh();

  const card = (/** @type {string[]} */ ...[href, title, text]) =>
    h("a", { class: "card", href }, cardText(title, text));
  const cards = [
    hasSample &&
      card("#/runs/sample", "Explore a sample result", "Effects, synergies and games, with nothing to wait for."),
    card("#/new", "Start a run", "An experiment, a discovery, a match, a tuning, a study or a guide."),
    card("#/features", "Write a feature", "See which squares it counts, and measure what it is worth."),
    card("#/annotate", "Annotate a game", "Its errors, better lines and each side's accuracy."),
    dropZone(signal),
  ];
  const lead =
    "The lab plays thousands of games of chess or a variant, with features that you write or it discovers, and " +
    "tells you what each is worth in Elo, how sure that is, and which work together.";

  fill(
    main,
    h("h1", {}, "What wins games under these rules?"),
    h("p", { class: "lead" }, lead),
    h("div", { class: "cards" }, cards),
    h("h2", {}, "Results"),
    h("div", { class: "row entry" }, field("Find by name, kind or engine", results.search), results.compare),
    results.list,
    h("div", { class: "row" }, results.count, results.newer, results.older, h("a", { href: "#/trash" }, "Trash")),
  );
  repeatedly(INTERVAL, signal, () => results.refresh());
}
