// Building pages. Text only ever becomes text nodes, so names from a PGN cannot turn into markup.

/** @typedef {Node | string | number | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: Event) => unknown)>} Attributes */
/** @typedef {{ main: HTMLElement, parts: string[], query: URLSearchParams, signal: AbortSignal }} Visit */

/**
 * Shows what went wrong above the page.
 * @param {unknown} error
 */
export function complain(error) {
  const banner = document.getElementById("problem");
  if (!banner || (error instanceof DOMException && error.name === "AbortError")) return;
  banner.textContent = error instanceof Error ? error.message : String(error);
  banner.hidden = false;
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

/**
 * @param {string} name
 * @param {(string | [string, string])[]} options Values, or values with their labels.
 * @param {string | null} [chosen]
 */
export function select(name, options, chosen) {
  const pairs = options.map((option) => (typeof option === "string" ? [option, option] : option));
  return h(
    "select",
    { name },
    pairs.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
  return h("label", { class: "field" }, h("span", {}, label), control);
}

/**
 * @param {string} name
 * @param {number} value
 * @param {number} min
 */
export function numberInput(name, value, min) {
  return h("input", { type: "number", name, value, min, required: true });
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
 * A check box for each feature, with the classic ones ticked.
 * @param {import("./api.js").Feature[]} features
 */
export function featureChecks(features) {
  return features.map(({ name, description, classic }) => {
    const box = h("input", { type: "checkbox", name: "feature", value: name, checked: classic });
    return h("label", { class: "check" }, box, name, h("small", {}, description));
  });
}

/**
 * The nodes of HTML that the server's report writer made, and in which it has escaped all text.
 * @param {string} html
 */
export function reportNodes(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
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

/** @param {string} name */
export function playerLabel(name) {
  return name.startsWith("Agent_") ? name.slice(6).replaceAll("__", ", ") || "no features" : name;
}
