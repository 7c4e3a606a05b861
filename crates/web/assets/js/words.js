// Numbers and names in writing.

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {string} text */
export function sentence(text) {
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}${/[.?!…]$/.test(text) ? "" : "."}`;
}

/** @param {number} centipawns */
export function signed(centipawns) {
  return `${Math.round(centipawns) > 0 ? "+" : ""}${Math.round(centipawns) || 0}`;
}

/**
 * An engine's score from White's side, which is `+0.25` or `-M3`.
 * @param {string} score
 */
export function scoreInWords(score, sides = ["White", "Black"]) {
  const [, sign, moves] = /^([+-])M(\d+)$/.exec(score) ?? [];
  return moves ? `${sides[sign === "+" ? 0 : 1]} wins in ${moves}` : score;
}

/** @param {string} name */
export function playerLabel(name) {
  return name.startsWith("Agent_") ? name.slice(6).replaceAll("__", ", ") || "no features" : name;
}

/** @param {import("./api.js").Progress} progress */
export function progressInWords({ stage, done, total, games_per_second: rate }) {
  const count = `${stage ? `${stage}: ` : ""}${done.toLocaleString("en")} of ${counted(total, "game")}`;
  if (!rate) return count;

  const seconds = (total - done) / rate;
  const left = seconds > 120 ? counted(Math.round(seconds / 60), "minute") : counted(Math.ceil(seconds), "second");
  return `${count}, ${rate.toFixed(rate < 10 ? 2 : 0)} a second, ${left} left`;
}

/** @param {number} seconds Since 1970. */
export function timeInWords(seconds) {
  return new Date(1000 * seconds).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}
