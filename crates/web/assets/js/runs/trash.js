// What has been deleted, and bringing it back.

import { get, post } from "../api.js";
import { announce, button, fill, h, revisit } from "../dom.js";
import { timeInWords } from "../words.js";

/** @typedef {{ undo: string, id: string, deleted: number }} Discarded */

/** @param {Discarded} discarded */
function row({ undo, id, deleted }) {
  const restore = async () => {
    await post(`undo/${encodeURIComponent(undo)}`, {});
    announce(`${id} is back.`);
    revisit();
  };
  const when = h("span", { class: "muted" }, timeInWords(deleted));
  return h(
    "li",
    { class: "result" },
    h("div", {}, id),
    when,
    button("Restore", restore, { "aria-label": `Restore ${id}` }),
  );
}

/** @param {import("../dom.js").Visit} visit */
export async function trashPage({ main, signal }) {
  /** @type {Discarded[]} */
  const all = await get("trash", signal);
  fill(
    main,
    h("h1", {}, "Trash"),
    h("p", { class: "muted" }, "Results and variants that were deleted or replaced stay here for a week."),
    all.length > 0 ? h("ul", { class: "results" }, all.map(row)) : h("p", {}, "It is empty."),
  );
}
