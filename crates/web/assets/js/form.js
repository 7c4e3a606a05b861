// Forms: their fields, what is wrong with each, and what they held when the page was left.

import { inPageWords } from "./advice.js";
import { FieldError, h } from "./dom.js";
import { sentence } from "./words.js";

let faults = 0;

/**
 * @param {string} name
 * @param {(string | [string, string])[]} options Values, or values with their labels.
 * @param {string | null} [chosen]
 */
export function select(name, options, chosen) {
  const pairs = options.map((option) => (typeof option === "string" ? [option, option] : option));
  const choices = pairs.map(([value, label]) => h("option", { value, selected: value === chosen }, label));
  return h("select", { name }, choices);
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
  return h("label", { class: "field" }, h("span", {}, label), control);
}

/**
 * A field for a number. It takes text, since a browser drops what its own kind cannot read, such as `5,000`.
 * @param {string} name
 * @param {number | string} value
 */
export function numberInput(name, value) {
  return h("input", { name, value, inputmode: "numeric", autocomplete: "off" });
}

/**
 * @param {HTMLFormElement} form
 * @param {string} name
 */
export function textOf(form, name) {
  return String(new FormData(form).get(name) ?? "").trim();
}

/**
 * A whole number, whose thousands may be parted by commas or spaces.
 * @param {HTMLFormElement} form
 * @param {string} name
 */
export function wholeNumber(form, name, least = 0, most = Infinity) {
  const text = textOf(form, name);
  if (!/^(\d+|\d{1,3}([,\s_']\d{3})+)$/.test(text)) throw new FieldError(name, "give a whole number, such as 12");

  const number = Number(text.replace(/\D/g, ""));
  if (number < least || number > most) {
    throw new FieldError(name, most < Infinity ? `give a number from ${least} to ${most}` : `give ${least} or more`);
  }
  return number;
}

/** @param {Element} form */
export function clearFaults(form) {
  form.querySelectorAll(".fault").forEach((fault) => fault.remove());
  for (const control of form.querySelectorAll("[aria-invalid]")) {
    control.removeAttribute("aria-invalid");
    control.removeAttribute("aria-describedby");
  }
}

/**
 * Shows an error beside the field that it is about, and gives that field. Any other error is thrown on.
 * @param {Element} form
 * @param {unknown} error
 */
export function blame(form, error) {
  if (!(error instanceof FieldError)) throw error;

  // A control may stand for several fields of a request.
  const name = CSS.escape(error.field.replace(/^play\.|\[.*/g, ""));
  const control = form.querySelector(`[name=${name}], [data-fields~=${name}]`);
  if (!(control instanceof HTMLElement)) throw error;

  clearFaults(form);
  const id = `fault-${++faults}`;
  const fault = h("small", { class: "fault", id, role: "alert" }, sentence(inPageWords(error.message)));
  control.setAttribute("aria-invalid", "true");
  control.setAttribute("aria-describedby", id);
  if (control.parentElement?.matches(".field")) control.after(fault);
  else control.before(fault);
  return control;
}

/**
 * A form's handler for `submit`, whose faults are shown beside their fields.
 * @param {(form: HTMLFormElement) => unknown} action
 */
export function submitting(action) {
  return async (/** @type {Event} */ event) => {
    const form = /** @type {HTMLFormElement} */ (event.currentTarget);
    event.preventDefault();
    if (form.ariaBusy) return;

    clearFaults(form);
    form.ariaBusy = "true";
    try {
      await action(form);
    } catch (error) {
      blame(form, error).focus();
    } finally {
      form.ariaBusy = null;
    }
  };
}

/** What a form holds, which the tab keeps through reloads and other pages. */
export class Memory {
  #key;
  /** @type {Record<string, string | boolean>} */
  #values;

  /** @param {string} key */
  constructor(key) {
    this.#key = `form ${key}`;
    this.#values = JSON.parse(sessionStorage.getItem(this.#key) ?? "{}");
  }

  /** @param {Element} root */
  static #controls(root) {
    const controls = /** @type {NodeListOf<HTMLInputElement>} */ (root.querySelectorAll("[name]"));
    return Array.from(controls, (control) => {
      const isBox = control.type === "checkbox";
      return { control, isBox, key: isBox ? `${control.name}=${control.value}` : control.name };
    });
  }

  /** @param {Element} root */
  store(root) {
    for (const { control, isBox, key } of Memory.#controls(root)) {
      this.#values[key] = isBox ? control.checked : control.value;
    }
    sessionStorage.setItem(this.#key, JSON.stringify(this.#values));
  }

  /** @param {Element} root */
  restore(root) {
    for (const { control, key } of Memory.#controls(root)) {
      const value = this.#values[key];
      if (typeof value === "boolean") control.checked = value;
      else if (value !== undefined) setValue(control, value);
    }
  }
}

/**
 * Sets a control, unless it is a list without that choice.
 * @param {HTMLInputElement | HTMLSelectElement} control
 * @param {string} value
 */
export function setValue(control, value) {
  const isOffered =
    !(control instanceof HTMLSelectElement) || Array.from(control.options).some((own) => own.value === value);
  if (isOffered) control.value = value;
}
