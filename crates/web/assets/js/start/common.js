// What the forms that start runs share.

import { variantSelect } from "../choices.js";
import { fill, h } from "../dom.js";
import { Memory, field, numberInput, select, setValue, submitting, textOf, wholeNumber } from "../form.js";

const KINDS = {
  "#/new": "Experiment",
  "#/new/discovery": "Discovery",
  "#/new/match": "Match",
  "#/new/tuning": "Tuning",
  "#/new/study": "Study",
  "#/new/guide": "Guide",
};
/** @type {[string, string][]} */
const LIMITS = [
  ["depth", "Depth"],
  ["nodes", "Nodes"],
  ["tc", "Time control"],
];

/**
 * The fields that limit each move.
 * @param {string} chosen
 * @param {Record<string, string>} usual The amount of each kind of limit.
 */
export function limitFields(chosen, usual) {
  const limit = select("limit", LIMITS, chosen);
  const amount = h("input", {
    name: "amount",
    value: usual[chosen],
    "data-fields": "depth nodes tc",
    autocomplete: "off",
  });
  limit.addEventListener("change", () => (amount.value = usual[limit.value]));
  return [field("Limit for each move", limit), field("Amount", amount)];
}

/**
 * The keys that every kind of run has.
 * @param {HTMLFormElement} form
 */
export function playOf(form) {
  const limit = textOf(form, "limit");
  return {
    variant: textOf(form, "variant"),
    [limit]: limit === "tc" ? textOf(form, "amount") : wholeNumber(form, "amount", 1),
    games: wholeNumber(form, "games", 1),
    seed: wholeNumber(form, "seed"),
  };
}

/**
 * Shows a form as it was last left, but for a variant that the address names.
 * @param {import("../dom.js").Visit} visit
 * @param {string} title
 * @param {HTMLFormElement} form
 */
export function showForm({ main, query }, title, form) {
  const [address] = location.hash.split("?");
  const memory = new Memory(address);
  memory.restore(form);
  for (const kind of ["input", "change"]) form.addEventListener(kind, () => memory.store(form));

  const variant = form.querySelector("select[name=variant]");
  if (variant instanceof HTMLSelectElement && query.has("variant")) {
    setValue(variant, query.get("variant") ?? "");
    memory.store(form);
    history.replaceState(null, "", address);
  }

  const tab = (/** @type {[string, string]} */ [href, label]) =>
    h(
      "a",
      { class: href === address ? "button main" : "button", href, "aria-current": href === address && "page" },
      label,
    );
  const tabs = h("nav", { class: "row", "aria-label": "Kinds of run" }, Object.entries(KINDS).map(tab));
  fill(main, h("h1", {}, title), tabs, form);
  return memory;
}

/**
 * A form with a variant and a seed.
 * @param {import("../dom.js").Visit} visit
 * @param {{ title: string, about: string, own: HTMLElement[], settings: HTMLElement[] }} parts
 * @param {(form: HTMLFormElement) => Promise<void>} start
 */
export async function formPage(visit, { title, about, own, settings }, start) {
  const variant = field("Variant", await variantSelect("chess", visit.signal));
  const form = h(
    "form",
    { onsubmit: submitting(start) },
    h("p", { class: "muted" }, about),
    own,
    h("div", { class: "fields" }, variant, settings, field("Seed", numberInput("seed", 1))),
    h("div", { class: "row" }, h("button", { class: "button main" }, "Start")),
  );
  showForm(visit, title, form);
}
