// The controls that choose a variant and features.

import { get } from "./api.js";
import { h } from "./dom.js";

/**
 * A list of the built-in variants, the lab's own and those of the library.
 * @param {string} chosen
 * @param {AbortSignal} signal
 */
export async function variantSelect(chosen, signal) {
  /** @type {[import("./api.js").Variant[], { library: string[] }]} */
  const [variants, { library }] = await Promise.all([get("variants", signal), get("rules", signal)]);
  const listed = variants.map(({ name }) => name);
  const others = library.filter((name) => !listed.includes(name)).toSorted();

  const group = (/** @type {string} */ label, /** @type {string[]} */ names) => {
    const options = names.map((name) => h("option", { value: name, selected: name === chosen }, name));
    return h("optgroup", { label }, options);
  };
  return h("select", { name: "variant" }, group("In this lab", listed), group("From the library", others));
}

/**
 * A check box for each feature of a variant.
 * @param {string} variant
 * @param {(feature: import("./api.js").Feature) => boolean} isTicked
 * @param {AbortSignal} signal
 */
export async function featureChecks(variant, isTicked, signal) {
  /** @type {import("./api.js").Feature[]} */
  const features = await get(`features?variant=${encodeURIComponent(variant)}`, signal);

  return features.map((feature) => {
    const box = h("input", { type: "checkbox", name: "feature", value: feature.name, checked: isTicked(feature) });
    return h("label", { class: "check" }, box, feature.name, h("small", {}, feature.description));
  });
}
