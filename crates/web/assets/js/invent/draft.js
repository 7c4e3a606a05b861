// The rule file that is being written. Its text is what counts, and the forms edit the lines of its last section.

import { announce, revisit } from "../dom.js";

const STORAGE_KEY = "rules";
const HEADER = /^\s*\[([^:\]]*):?([^\]]*)\]/;
const SIDE = /(White|Black)$/;

export const BLANK = "[my-variant:chess]\n";

/**
 * @param {string} line
 * @param {string} key
 */
function sets(line, key) {
  return line.includes("=") && line.split("=")[0].trim().toLowerCase() === key.toLowerCase();
}

/** @param {string} text */
export function nameIn(text) {
  const header = text.split("\n").findLast((line) => HEADER.test(line));
  return HEADER.exec(header ?? "")?.[1].trim() ?? "";
}

/** It sends `change` whenever its text becomes another. The tab keeps it through reloads. */
export class Draft extends EventTarget {
  #text;

  /** @param {string} first The text of a tab that has had none. */
  constructor(first) {
    super();
    this.#text = sessionStorage.getItem(STORAGE_KEY) ?? first;
  }

  get text() {
    return this.#text;
  }

  set text(text) {
    if (text === this.#text) return;
    this.#text = text;
    sessionStorage.setItem(STORAGE_KEY, text);
    this.dispatchEvent(new Event("change"));
  }

  #parts() {
    const lines = (this.#text.trim() ? this.#text : BLANK).trimEnd().split("\n");
    const start = lines.findLastIndex((line) => HEADER.test(line));
    return {
      before: lines.slice(0, Math.max(start, 0)),
      header: lines[start] ?? BLANK.trim(),
      body: lines.slice(start + 1),
    };
  }

  /** The text without the last section's own lines, which decides what that inherits. */
  get lineage() {
    const { before, header } = this.#parts();
    return [...before, header].join("\n");
  }

  /**
   * Takes another text, in a way that can be undone.
   * @param {string} text
   */
  open(text) {
    const before = this.#text;
    this.text = text;
    if (before === text) return;

    announce(`${nameIn(text)} is open.`, async () => {
      this.text = before;
      revisit();
    });
  }

  get header() {
    const [, name = "", parent = ""] = HEADER.exec(this.#parts().header) ?? [];
    return { name: name.trim(), parent: parent.trim() };
  }

  set header({ name, parent }) {
    const { before, body } = this.#parts();
    this.text = [...before, `[${name}${parent && `:${parent}`}]`, ...body, ""].join("\n");
  }

  /**
   * What the section gives a key, be it by a line for both sides; empty if it is inherited.
   * @param {string} key
   */
  get(key) {
    const { body } = this.#parts();
    const line = body.findLast((line) => sets(line, key)) ?? body.findLast((line) => sets(line, key.replace(SIDE, "")));
    return line?.slice(line.indexOf("=") + 1).trim() ?? "";
  }

  /** @param {Record<string, string>} values An empty one is inherited again. */
  set(values) {
    const { before, header, body } = this.#parts();
    let lines = body;

    for (const [key, value] of Object.entries(values)) {
      // A line for both sides becomes one for each, so that either can be changed or cleared.
      const shared = key.replace(SIDE, "");
      const forEach = (/** @type {string} */ line) =>
        ["White", "Black"]
          .filter((side) => !lines.some((other) => sets(other, shared + side)))
          .map((side) => `${shared}${side} ${line.slice(line.indexOf("="))}`);
      lines = lines.flatMap((line) => (shared !== key && sets(line, shared) ? forEach(line) : [line]));

      const place = lines.findIndex((line) => sets(line, key));
      lines = lines.filter((line) => !sets(line, key));
      if (value.trim()) lines.splice(place < 0 ? lines.length : place, 0, `${key} = ${value.trim()}`);
    }
    this.text = [...before, header, ...lines, ""].join("\n");
  }
}
