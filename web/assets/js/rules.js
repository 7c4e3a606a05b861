// Inventing a variant: from a form, from the text of a rule file, or from a sentence. The text is what counts.

import { get, post } from "./api.js";
import { button, field, fill, h, list, save, select, settled } from "./dom.js";

/** @typedef {{ name: string, default: string, description: string, choices: string[] | null }} Key */
/** @typedef {{ keys: Key[], parents: string[], examples: string[], model_problem: string | null }} Format */
/** @typedef {{ name: string, words: string[], findings?: string[] }} Checked */

const HEADER = /^\s*\[([^:\]]*):?([^\]]*)\]/m;
const PLAYTEST_GAMES = 200;

/** @param {string} key */
function linePattern(key) {
  return new RegExp(`^[ \\t]*${key}[ \\t]*=[ \\t]*(.*)\\n?`, "im");
}

/**
 * A form whose controls each edit one line of the text.
 * @param {Format} format
 * @param {HTMLTextAreaElement} text
 * @param {() => void} changed
 */
function rulesForm({ keys, parents }, text, changed) {
  const [name, parent] = [h("input", { name: "name" }), select("parent", parents)];
  const controls = keys.map((key) =>
    key.choices
      ? select(key.name, [["", "inherited"], ...key.choices])
      : h("input", { name: key.name, placeholder: "inherited", title: `In chess: ${key.default}` }),
  );
  const oninput = (/** @type {Event} */ { target }) => {
    const control = controls.find((control) => control === target);
    const [pattern, line] = control
      ? [linePattern(control.name), control.value && `${control.name} = ${control.value}\n`]
      : [HEADER, `[${name.value}:${parent.value}]`];
    text.value = pattern.test(text.value)
      ? text.value.replace(pattern, () => line)
      : `${text.value.trimEnd()}\n${line}`;
    changed();
  };
  const rows = keys.map((key, index) =>
    h("label", { class: "rule" }, h("span", {}, key.description, h("code", {}, key.name)), controls[index]),
  );
  const read = () => {
    [, name.value = "", parent.value = ""] = HEADER.exec(text.value) ?? [];
    for (const control of controls) {
      const forBoth = linePattern(control.name.replace(/White$|Black$/, ""));
      control.value = (linePattern(control.name).exec(text.value) ?? forBoth.exec(text.value))?.[1].trim() ?? "";
    }
  };
  return {
    element: h(
      "div",
      { oninput, onchange: oninput },
      h("div", { class: "fields" }, field("Name", name), field("Starts as", parent)),
      h("div", { class: "keys" }, rows),
    ),
    read,
  };
}

/**
 * @param {string | null} problem
 * @param {(text: string) => void} use
 * @param {AbortSignal} signal
 */
function sentenceForm(problem, use, signal) {
  const sentence = h("input", {
    name: "sentence",
    placeholder: "Atomic, but a king that reaches the centre wins",
    required: true,
    disabled: Boolean(problem),
    style: "flex: 1",
  });
  const [ask, remarks] = [
    h("button", { class: "button", disabled: Boolean(problem) }, "Write the rules"),
    h("div", { class: "muted", id: "remarks" }, problem && `Not available: ${problem}.`),
  ];
  const onsubmit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    ask.disabled = true;
    fill(remarks, "The model is writing…");
    /** @type {{ text: string, unsupported: string[] }} */
    const { text, unsupported } = await post("rules/ask", { sentence: sentence.value }, signal).finally(() => {
      ask.disabled = false;
      fill(remarks);
    });
    use(text);
    fill(
      remarks,
      "A language model wrote these rules. Read them to see if they are what you meant.",
      unsupported.length > 0 && [" It says that the format cannot express:", list(unsupported)],
    );
  };
  return h("form", { onsubmit }, h("div", { class: "row" }, sentence, ask), remarks);
}

/** @param {import("./dom.js").Visit} visit */
export async function rulesPage({ main, signal }) {
  /** @type {Format} */
  const format = await get("rules", signal);
  /** @type {HTMLTextAreaElement} */
  const text = h("textarea", {
    name: "text",
    rows: 8,
    spellcheck: "false",
    "aria-label": "The rule file",
    oninput: () => use(text.value),
  });
  const [words, findings] = [h("div", { id: "words" }), h("div", { id: "findings" })];
  const check = settled(300, signal, async (signal) => {
    fill(findings);
    try {
      fill(words, list(/** @type {Checked} */ (await post("rules/check", { text: text.value }, signal)).words));
    } catch (error) {
      if (!signal.aborted && error instanceof Error)
        fill(words, h("p", { class: "problem" }, error.message.replace(/^text:(\d)/, "Line $1")));
    }
  });
  const form = rulesForm(format, text, check);
  const use = (/** @type {string} */ rules) => {
    if (text.value !== rules) text.value = rules;
    sessionStorage.setItem("rules", rules);
    form.read();
    check();
  };
  signal.addEventListener("abort", () => sessionStorage.setItem("rules", text.value));
  const playtest = async () => {
    fill(findings, h("p", { class: "muted" }, `Playing ${PLAYTEST_GAMES} games…`));
    /** @type {Checked} */
    const checked = await post("rules/check", { text: text.value, games: PLAYTEST_GAMES }, signal).finally(() =>
      fill(findings),
    );
    fill(findings, h("h2", {}, "Playtest"), list(checked.findings ?? []));
  };
  const saveAndOpen = (/** @type {string} */ page) => async () => {
    location.hash = `/${page}?variant=${encodeURIComponent(/** @type {Checked} */ (await post("variants", { text: text.value })).name)}`;
  };
  const examples = format.examples.map((example) => button(HEADER.exec(example)?.[1] ?? "", () => use(example)));
  const actions = [
    button("Playtest", playtest, { class: "button main" }),
    button("Save and play", saveAndOpen("play")),
    button("Save and measure", saveAndOpen("new")),
    button("Download", () => save(`${HEADER.exec(text.value)?.[1] ?? "variant"}.ini`, text.value)),
  ];
  fill(
    main,
    h("h1", {}, "Invent a variant"),
    h(
      "div",
      { class: "columns" },
      h(
        "div",
        {},
        h("h2", {}, "Say it in a sentence"),
        sentenceForm(format.model_problem, use, signal),
        h("h2", {}, "Or set the rules"),
        h("div", { class: "row" }, examples),
        form.element,
      ),
      h(
        "div",
        {},
        h("h2", {}, "The rule file"),
        text,
        h("div", { class: "row" }, actions),
        h("h2", {}, "In plain words"),
        words,
        findings,
      ),
    ),
  );
  use(sessionStorage.getItem("rules") ?? format.examples[0]);
}
