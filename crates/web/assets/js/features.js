// Writing a feature, and seeing what it counts. The browser keeps those that were put into an experiment.

import { get, post } from "./api.js";
import { Board } from "./board/board.js";
import { sideName } from "./board/pieces.js";
import { variantSelect } from "./choices.js";
import { button, fill, h, settled } from "./dom.js";
import { Memory, blame, clearFaults, field, select, submitting, textOf } from "./form.js";

/** @typedef {{ sentence: string, terms: { value: number, squares: string[] }[] }} Counted */

const STORAGE_KEY = "own features";
const HINT =
  "Sets of squares, such as own.knight, enemy, attacks(own) or centre, are joined by & and |, and ~ is the rest. " +
  "count makes a number of one. The library has examples.";

/** @returns {Record<string, string>} Each name with its expression. */
export function ownFeatures() {
  return JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "{}");
}

/**
 * @param {string} name
 * @param {string} [expression] Without one, the feature is forgotten.
 */
export function keepFeature(name, expression) {
  localStorage.setItem(STORAGE_KEY, JSON.stringify({ ...ownFeatures(), [name]: expression }));
}

/** A board on which moves can be made, with the squares that a form's feature counts. */
class Bench {
  board = new Board((uci) => this.setMoves([...this.moves, uci]));
  verdict = h("div", { id: "counted", "aria-live": "polite" });
  /** @type {string[]} */
  moves = [];
  #form;

  /**
   * @param {HTMLFormElement} form
   * @param {AbortSignal} signal
   */
  constructor(form, signal) {
    this.#form = form;
    this.refresh = settled(120, signal, (signal) => this.#show(signal).catch((error) => void blame(form, error)));
  }

  /** @param {string[]} moves */
  setMoves(moves) {
    this.moves = moves;
    this.refresh();
  }

  get trial() {
    const [name, expression, variant, fen] = ["name", "expression", "variant", "fen"].map((key) =>
      textOf(this.#form, key),
    );
    return { name, expression, game: { variant, fen: fen || null, moves: this.moves } };
  }

  /** @param {AbortSignal} signal */
  async #show(signal) {
    const { trial } = this;
    fill(this.verdict);
    /** @type {import("./board/moves.js").State} */
    const { kit, position: view, legal } = await post("position", trial.game, signal);
    const players = [sideName(kit, "white"), sideName(kit, "black")];
    this.board.show({ kit, view, players, legal });

    /** @type {Counted} */
    const { sentence, terms } = await post("features/try", trial, signal);
    clearFaults(this.#form);
    const marks = { "for-white": terms[0].squares, "for-black": terms[1].squares };
    this.board.show({ kit, view, players, legal, marks });

    const line = (/** @type {Counted["terms"][0]} */ { value, squares }, /** @type {number} */ side) =>
      h(
        "p",
        { class: `key ${Object.keys(marks)[side]}` },
        `${players[side]}: ${Number(value.toFixed(3))}${squares.length > 0 ? `, from ${squares.join(" ")}` : ""}`,
      );
    fill(this.verdict, h("p", {}, h("b", {}, sentence)), terms.map(line));
  }
}

/** @param {import("./dom.js").Visit} visit */
export async function featuresPage({ main, signal }) {
  const variant = await variantSelect("chess", signal);
  const name = h("input", { name: "name", value: "guarded_centre", autocomplete: "off" });
  const expression = h(
    "textarea",
    { name: "expression", rows: 3, spellcheck: "false" },
    "count(attacks(own) & near(centre, 1))",
  );
  const examples = select("example", []);
  /** @type {Record<string, string>} */
  let known = {};

  const form = h("form", {});
  const bench = new Bench(form, signal);
  const memory = new Memory("features");
  const showExamples = async () => {
    known = {
      ...(await get(`features/library?variant=${encodeURIComponent(variant.value)}`, signal)),
      ...ownFeatures(),
    };
    fill(
      examples,
      ["", ...Object.keys(known)].map((value) => h("option", { value }, value)),
    );
  };

  const changed = async (/** @type {Event} */ { target }) => {
    if (target === examples && examples.value) [name.value, expression.value] = [examples.value, known[examples.value]];
    if (target instanceof Element && target.matches("[name=variant], [name=fen]")) bench.moves = [];
    memory.store(form);
    bench.refresh();
    if (target === variant) await showExamples();
  };
  const measure = submitting(async () => {
    const { trial } = bench;
    await post("features/try", trial, signal);
    keepFeature(trial.name, trial.expression);
    location.hash = `/new?${new URLSearchParams({ variant: variant.value, feature: trial.name })}`;
  });

  const fields = h(
    "div",
    { oninput: changed, onchange: (event) => event.target instanceof HTMLSelectElement && changed(event) },
    h("div", { class: "fields" }, field("Variant", variant), field("Start from", examples), field("Name", name)),
    field("Expression", expression),
    h("p", { class: "muted" }, HINT),
    field("A FEN, if you like", h("input", { name: "fen", autocomplete: "off" })),
  );
  fill(form, fields, bench.verdict, h("button", { class: "button main" }, "Put it into an experiment"));
  form.addEventListener("submit", measure);
  memory.restore(form);
  await showExamples();

  const back = button("Take back", () => bench.setMoves(bench.moves.slice(0, -1)));
  const left = h(
    "div",
    {},
    bench.board.element,
    h("div", { class: "row" }, back, h("span", { class: "muted" }, "Make moves to see it change.")),
  );
  fill(main, h("h1", {}, "Write a feature"), h("div", { class: "columns" }, left, form));
  bench.refresh();
}
