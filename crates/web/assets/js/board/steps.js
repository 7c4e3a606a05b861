// The buttons that step through a game. Their keys do the same.

import { button } from "../dom.js";

/**
 * @param {{ ply: number, go: (ply: number) => unknown, back: () => unknown, flip: () => unknown }} game
 * @param {AbortSignal} signal
 */
export function stepButtons(game, signal) {
  /** @type {[string, string, string, () => unknown][]} */
  const steps = [
    ["Home", "«", "First", () => game.go(0)],
    ["ArrowLeft", "‹", "Back", () => game.back()],
    ["ArrowRight", "›", "Forward", () => game.go(game.ply + 1)],
    ["End", "»", "Last", () => game.go(Infinity)],
    ["f", "Flip", "Flip", () => game.flip()],
  ];

  const onKey = (/** @type {KeyboardEvent} */ event) => {
    const step = steps.find(([key]) => key === event.key);
    const isTyped = event.target instanceof Element && event.target.matches("input, select, textarea");
    if (!step || isTyped || event.ctrlKey || event.altKey || event.metaKey) return;

    event.preventDefault();
    step[3]();
  };
  document.addEventListener("keydown", onKey, { signal });
  return steps.map(([, label, name, step]) => button(label, step, { "aria-label": name }));
}
