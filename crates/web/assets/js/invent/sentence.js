// Rules from a sentence, which a language model writes.

import { post } from "../api.js";
import { button, fill, h, list } from "../dom.js";
import { field, submitting, textOf } from "../form.js";

/**
 * @param {import("./page.js").Format} format
 * @param {import("./draft.js").Draft} draft
 * @param {AbortSignal} until
 */
export function sentenceForm({ model_problem: problem, model_seconds: patience }, draft, until) {
  const disabled = Boolean(problem);
  const placeholder = "Atomic, but a king that reaches the centre wins";
  const sentence = h("input", { name: "sentence", placeholder, required: true, disabled });
  const ask = h("button", { class: "button", disabled }, "Write the rules");
  const remarks = h(
    "div",
    { class: "muted", id: "remarks", "aria-live": "polite" },
    problem && `Not available: ${problem}.`,
  );

  let asking = new AbortController();
  const cancel = button("Cancel", () => asking.abort(), { hidden: true });
  const clock = h("span", { class: "muted", id: "waiting", role: "timer" });
  let ticking = 0;
  const showWaiting = (/** @type {boolean} */ isWaiting) => {
    ask.disabled = isWaiting;
    cancel.hidden = !isWaiting;
    fill(remarks, isWaiting && "The model is writing…");

    const began = performance.now();
    const tick = () =>
      fill(clock, `${Math.round((performance.now() - began) / 1000)} s; an answer may take ${patience} s.`);
    clearInterval(ticking);
    fill(clock);
    if (isWaiting) ticking = setInterval(tick, 1000);
  };

  const onsubmit = submitting(async (form) => {
    asking = new AbortController();
    const request = post("rules/ask", { sentence: textOf(form, "sentence") }, AbortSignal.any([until, asking.signal]));
    showWaiting(true);
    /** @type {{ text: string, unsupported: string[] }} */
    const { text, unsupported } = await request.finally(() => showWaiting(false));

    draft.open(text);
    fill(
      remarks,
      "A language model wrote these rules. Read them to see if they are what you meant.",
      unsupported.length > 0 && [" It says that the format cannot express:", list(unsupported)],
    );
  });
  return h(
    "form",
    { onsubmit },
    h("div", { class: "row entry" }, field("The variant", sentence), ask, cancel, clock),
    remarks,
  );
}
