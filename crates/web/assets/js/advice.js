// Reports and errors give their advice in the flags of a shell. On a page it names the page's controls.

/** @type {[RegExp, string][]} */
const CONTROLS = [
  [/, or run with --precision \S*\d/g, ", with “Extend”"],
  [/More --games/g, "More games, with “Extend”,"],
  [/raise --games/g, "play more games, with “Extend”"],
  [/--max-plies/g, "“Most plies”"],
  [/--piece-games/g, "“Games for piece values”"],
  [/--minutes/g, "“Minutes”"],
  [/; choose another --out/g, "; choose another “Seed”"],
  [/add `-openings format=random`, or a book with an opening for every pair of games/g, "limit them by a time control"],
];
/** No page has a control for these, so the clause or the sentence that names one is left out. */
const OTHERS =
  /--(order|max-rows|no-forfeits|plies|window|final-games|opening-plies|openings|no-doubling|timeout|model)\b/;

/** @param {string} text */
export function inPageWords(text) {
  const reworded = CONTROLS.reduce((text, [flag, control]) => text.replace(flag, control), text);
  const sentences = reworded.split(/(?<=\.) (?=\S)/).map((sentence) => {
    const kept = sentence.split("; ").filter((clause) => !OTHERS.test(clause));
    return kept.join("; ").replace(/(?<=[^.])$/, sentence.endsWith(".") ? "." : "");
  });
  return sentences.filter(Boolean).join(" ");
}
