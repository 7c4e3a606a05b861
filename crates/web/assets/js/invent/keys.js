// A form whose controls each edit one line of the rule file.

import { guarded, h } from "../dom.js";
import { field, select } from "../form.js";
import { followParent } from "./start.js";

/** @typedef {{ name: string, default: string, description: string, choices: string[] | null }} Key */

/**
 * Sets a control that is not being typed in. A list gets the value as one more choice if it lacks it.
 * @param {HTMLInputElement | HTMLSelectElement} control
 * @param {string} value
 */
function reflect(control, value) {
  if (control instanceof HTMLSelectElement) {
    control.querySelector("[data-other]")?.remove();
    const isOffered = Array.from(control.options).some((option) => option.value === value);
    if (!isOffered) control.append(h("option", { value, "data-other": true }, value));
  }
  if (control.value.trim() !== value) control.value = value;
}

/**
 * @param {{ keys: Key[], parents: string[] }} format
 * @param {import("./draft.js").Draft} draft
 */
export function keysForm({ keys, parents }, draft) {
  const name = h("input", { name: "name" });
  const parent = select("parent", parents);
  const setHeader = () => (draft.header = { name: name.value.replace(/[[\]:]/g, ""), parent: parent.value });
  name.addEventListener("input", setHeader);
  parent.addEventListener("change", setHeader);
  parent.addEventListener(
    "change",
    guarded(() => followParent(draft)),
  );

  const controls = keys.map((key) => {
    const control = key.choices
      ? select(key.name, [["", "inherited"], ...key.choices])
      : h("input", { name: key.name, placeholder: "inherited", title: `In chess: ${key.default}` });

    const set = () => control.value.trim() === draft.get(key.name) || draft.set({ [key.name]: control.value });
    for (const kind of ["input", "change"]) control.addEventListener(kind, set);
    return control;
  });
  const rows = keys.map((key, index) =>
    h("label", { class: "rule" }, h("span", {}, key.description, h("code", {}, key.name)), controls[index]),
  );

  const search = h("input", { type: "search", name: "search" });
  search.addEventListener("input", () => {
    rows.forEach((row) => (row.hidden = !row.textContent?.toLowerCase().includes(search.value.trim().toLowerCase())));
  });

  const read = () => {
    reflect(name, draft.header.name);
    reflect(parent, draft.header.parent);
    controls.forEach((control) => reflect(control, draft.get(control.name)));
  };
  draft.addEventListener("change", read);
  read();

  const head = h(
    "div",
    { class: "fields" },
    field("Name", name),
    field("Starts as", parent),
    field("Find a rule", search),
  );
  return h("div", {}, head, h("div", { class: "keys" }, rows));
}
