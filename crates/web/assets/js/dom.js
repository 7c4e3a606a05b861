// Building pages. Text only ever becomes text nodes, so names from a PGN cannot turn into markup.

import { inPageWords } from "./advice.js";
import { sentence } from "./words.js";

/** @typedef {Node | string | number | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: Event) => unknown)>} Attributes */
/** @typedef {{ main: HTMLElement, parts: string[], query: URLSearchParams, signal: AbortSignal }} Visit */

/** Bad input in one field of a form or a request. */
export class FieldError extends Error {
  /**
   * @param {string} field
   * @param {string} problem
   */
  constructor(field, problem) {
    super(problem);
    this.field = field;
  }
}

let complainedAt = 0;

/** @param {unknown} error */
export function isAbort(error) {
  return error instanceof DOMException && error.name === "AbortError";
}

/**
 * Shows what went wrong above the page.
 * @param {unknown} error
 */
export function complain(error) {
  const banner = document.getElementById("problem");
  if (!banner || isAbort(error)) return;

  banner.textContent = sentence(inPageWords(error instanceof Error ? error.message : String(error)));
  banner.hidden = false;
  complainedAt = performance.now();
}

/**
 * Takes away a complaint that is older than something which has since succeeded.
 * @param {number} began
 */
export function withdrawComplaint(began = Infinity) {
  if (complainedAt <= began) document.getElementById("problem")?.toggleAttribute("hidden", true);
}

/**
 * Says what has been done, above this page and the next, with a button that undoes it.
 * @param {Child | Child[]} news
 * @param {() => Promise<unknown>} [undo]
 */
export function announce(news, undo) {
  const notice = document.getElementById("notice");
  if (!notice) return;

  const close = () => fill(notice);
  const undoing = undo && button("Undo", () => undo().then(close));
  fill(notice, h("div", { class: "row panel" }, h("span", {}, news), undoing, button("Close", close)));
}

/** Shows the page of the address afresh. */
export function revisit() {
  dispatchEvent(new HashChangeEvent("hashchange"));
}

/**
 * A handler whose failures are shown to the user.
 * @template {unknown[]} A
 * @param {(...args: A) => unknown} action
 * @returns {(...args: A) => Promise<void>}
 */
export function guarded(action) {
  return async (...args) => {
    try {
      await action(...args);
    } catch (error) {
      complain(error);
    }
  };
}

/**
 * Replaces an element's children.
 * @template {Element} E
 * @param {E} element
 * @param {(Child | Child[])[]} children
 * @returns {E}
 */
export function fill(element, ...children) {
  const shown = children.flat().filter((child) => child !== null && child !== undefined && child !== false);
  element.replaceChildren(...shown.map((child) => (child instanceof Node ? child : String(child))));
  return element;
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes A function under `onclick` listens for `click`.
 * @returns {E}
 */
function dress(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), guarded(value));
    else if (value !== null && value !== undefined && value !== false) element.setAttribute(name, String(value));
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 * @returns {HTMLElementTagNameMap[T]}
 */
export function h(tag, attributes = {}, ...children) {
  return fill(dress(document.createElement(tag), attributes), ...children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes, ...children) {
  return fill(dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes), ...children);
}

/**
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {Attributes} more
 */
export function button(label, onclick, more = {}) {
  return h("button", { type: "button", class: "button", onclick, ...more }, label);
}

/** @param {string[]} items */
export function list(items) {
  return h(
    "ul",
    {},
    items.map((item) => h("li", {}, item)),
  );
}

/**
 * The nodes of HTML that the server's report writer made, and in which it has escaped all text.
 * @param {string} html
 */
export function reportNodes(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  for (const passage of template.content.querySelectorAll("li:not(:has(*)), p:not(:has(*))")) {
    passage.textContent = inPageWords(passage.textContent ?? "");
  }
  return Array.from((template.content.querySelector("main") ?? template.content).childNodes);
}

/**
 * Hands the user some text as a file.
 * @param {string} name
 * @param {string} text
 */
export function save(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/**
 * An action that waits for a pause in its calls, and aborts its own earlier run.
 * @param {number} milliseconds
 * @param {AbortSignal} until
 * @param {(signal: AbortSignal) => Promise<void>} action
 */
export function settled(milliseconds, until, action) {
  let latest = new AbortController();
  return () => {
    latest.abort();
    latest = new AbortController();
    const signal = AbortSignal.any([latest.signal, until]);
    setTimeout(
      guarded(() => signal.aborted || action(signal)),
      milliseconds,
    );
  };
}

/**
 * Does something again and again, with a pause between, while the page is there and in sight.
 * @param {number} milliseconds
 * @param {AbortSignal} until
 * @param {() => Promise<unknown>} action
 */
export async function repeatedly(milliseconds, until, action) {
  let hasFailed = false;
  while (!until.aborted) {
    try {
      if (!document.hidden) await action();
      if (hasFailed) withdrawComplaint();
      hasFailed = false;
    } catch (error) {
      hasFailed = true;
      if (!until.aborted) complain(error);
    }
    await new Promise((resolve) => setTimeout(resolve, milliseconds));
  }
}

/**
 * Text for a shell, which a click selects.
 * @param {Child} text
 */
export function commandLine(text = "") {
  return h("pre", { class: "command" }, text);
}
