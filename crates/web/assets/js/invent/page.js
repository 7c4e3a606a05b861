// Inventing a variant: from forms and editors, from the text of a rule file, or from a sentence.

import { discard, get, post, variantPath } from "../api.js";
import { announce, button, fill, h, list, revisit, save, settled } from "../dom.js";
import { blame, clearFaults, field } from "../form.js";
import { BLANK, Draft, nameIn } from "./draft.js";
import { keysForm } from "./keys.js";
import { PieceEditor } from "./piece.js";
import { PositionEditor } from "./position.js";
import { sentenceForm } from "./sentence.js";

/** @typedef {{ keys: import("./keys.js").Key[], parents: string[], examples: string[], model_problem: string | null, model_seconds: number | null }} Format */
/** @typedef {{ words: string[], kit: import("../board/pieces.js").Kit }} Checked */
/** @typedef {{ learn: (kit: import("../board/pieces.js").Kit) => unknown }[]} Editors */

const PLAYTEST_GAMES = 200;

/** The rule file with all that is said of it, which holds only until its text changes. */
class Desk {
  #text = h("textarea", { name: "text", rows: 8, spellcheck: "false" });
  #revision = h("div", { class: "row" });
  #words = h("div", { id: "words" });
  #findings = h("div", { id: "findings", "aria-live": "polite" });
  #playtesting = new AbortController();
  #draft;
  #signal;

  /**
   * @param {Draft} draft
   * @param {Editors} editors
   * @param {AbortSignal} signal
   */
  constructor(draft, editors, signal) {
    this.#draft = draft;
    this.#signal = signal;

    const actions = [
      button("Playtest", () => this.#playtest(), { class: "button main" }),
      button("Save", () => this.#save(null)),
      button("Save and play", () => this.#save("play")),
      button("Save and study", () => this.#save("new/study")),
      button("Save and measure", () => this.#save("new")),
      button("Save and make a guide", () => this.#save("new/guide")),
      button("Download", () => save(`${draft.header.name || "variant"}.ini`, draft.text)),
    ];
    this.element = h(
      "div",
      { class: "desk" },
      h("h2", {}, "The rule file"),
      field("Its last section is the variant", this.#text),
      h("div", { class: "row" }, actions),
      this.#revision,
      this.#findings,
      h("h2", {}, "In plain words"),
      this.#words,
    );

    const check = settled(300, signal, (signal) => this.#check(editors, signal));
    const changed = () => {
      if (this.#text.value !== draft.text) this.#text.value = draft.text;
      this.#playtesting.abort();
      fill(this.#findings);
      fill(this.#revision);
      check();
    };
    this.#text.addEventListener("input", () => (draft.text = this.#text.value));
    draft.addEventListener("change", changed);
    changed();
  }

  /**
   * @param {Editors} editors
   * @param {AbortSignal} signal
   */
  async #check(editors, signal) {
    try {
      /** @type {Checked} */
      const { words, kit } = await post("rules/check", { text: this.#draft.text }, signal);
      if (!this.#revision.hasChildNodes()) clearFaults(this.element);
      fill(this.#words, list(words));
      await Promise.all(editors.map((editor) => editor.learn(kit)));
    } catch (error) {
      blame(this.element, error);
      fill(this.#words, h("p", { class: "muted" }, "These rules cannot be played yet."));
    }
  }

  async #playtest() {
    this.#playtesting.abort();
    this.#playtesting = new AbortController();
    const signal = AbortSignal.any([this.#signal, this.#playtesting.signal]);
    fill(this.#findings, h("p", { class: "muted" }, `Playing ${PLAYTEST_GAMES} games…`));

    try {
      /** @type {{ findings: string[] }} */
      const { findings } = await post("rules/check", { text: this.#draft.text, games: PLAYTEST_GAMES }, signal);
      fill(this.#findings, h("h2", {}, "Playtest"), list(findings));
    } catch (error) {
      if (signal.aborted) return;
      fill(this.#findings);
      blame(this.element, error);
    }
  }

  /** @param {string | null} page The page to go on to. */
  async #save(page, replace = false) {
    const { text } = this.#draft;
    try {
      /** @type {{ name: string }} */
      const { name } = await post("variants", { text, replace });
      if (page) return void (location.hash = `/${page}?variant=${encodeURIComponent(name)}`);

      announce(`${name} is saved.`);
      revisit();
    } catch (error) {
      /** @type {import("../api.js").Variant[]} */
      const variants = await get("variants", this.#signal);
      const old = variants.find(({ name, saved }) => saved && name === this.#draft.header.name.toLowerCase());
      const offer = old && !replace && button(`Replace the saved ${old.name}`, () => this.#save(page, true));
      fill(this.#revision, offer || h("span"));
      blame(this.element, error);
    }
  }
}

/**
 * @param {import("../api.js").Variant[]} variants
 * @param {Draft} draft
 */
function savedVariants(variants, draft) {
  const remove = async (/** @type {string} */ name) => {
    await discard(variantPath(name), name);
    revisit();
  };
  const row = (/** @type {import("../api.js").Variant} */ { name, saved }) =>
    h(
      "div",
      { class: "row saved" },
      h("b", {}, name),
      button("Open", () => draft.open(saved ?? ""), { "aria-label": `Open ${name}` }),
      button("Delete", () => remove(name), { "aria-label": `Delete ${name}` }),
    );

  const rows = variants.filter(({ saved }) => saved !== null).map(row);
  return rows.length > 0 && [h("h2", {}, "Saved variants"), ...rows];
}

/** @param {import("../dom.js").Visit} visit */
export async function inventPage({ main, signal }) {
  /** @type {[Format, import("../api.js").Variant[]]} */
  const [format, variants] = await Promise.all([get("rules", signal), get("variants", signal)]);
  const draft = new Draft(format.examples[0]);
  const start = new PositionEditor(draft);
  const piece = new PieceEditor(draft);

  const examples = format.examples.map((example) => button(nameIn(example), () => draft.open(example)));
  const blank = button("Blank", () => draft.open(BLANK));
  const tools = h(
    "div",
    {},
    h("h2", {}, "Say it in a sentence"),
    sentenceForm(format, draft, signal),
    h("h2", {}, "Or set the rules"),
    h("div", { class: "row" }, blank, examples),
    keysForm(format, draft),
    h("h2", {}, "The start position"),
    start.element,
    h("details", {}, h("summary", {}, "A new piece"), piece.element),
    savedVariants(variants, draft),
  );
  fill(
    main,
    h("h1", {}, "Invent a variant"),
    h("div", { class: "columns" }, tools, new Desk(draft, [start, piece], signal).element),
  );
}
