// The forms for the runs that are about a variant: a study, a discovery and a guide.

import { startRun } from "../api.js";
import { FieldError } from "../dom.js";
import { field, numberInput, textOf, wholeNumber } from "../form.js";
import { formPage, limitFields, playOf } from "./common.js";

/** @typedef {import("../dom.js").Visit} Visit */

const STUDY_LIMITS = { depth: "4", nodes: "1024", tc: "1+0.01" };

/** @param {HTMLFormElement} form */
function minutesOf(form) {
  const text = textOf(form, "minutes");
  if (!/^\d+(\.\d+)?$/.test(text)) throw new FieldError("minutes", "give a number, such as 10 or 0.5");
  return Number(text);
}

/** @param {Visit} visit */
export async function studyPage(visit) {
  const settings = [
    ...limitFields("nodes", STUDY_LIMITS),
    field("Games at each strength", numberInput("games", 400)),
    field("Games for piece values", numberInput("piece_games", 2000)),
    field("Minutes", numberInput("minutes", 10)),
    field("Most plies", numberInput("max_plies", 1000)),
  ];
  const about =
    "Is a variant fair and lively, how does it differ from its parent, and what are its pieces worth? " +
    "Under a limit of nodes, what is left of the minutes goes into stronger play.";

  return formPage(visit, { title: "New study", about, own: [], settings }, (form) =>
    startRun("studies", {
      piece_games: wholeNumber(form, "piece_games"),
      minutes: textOf(form, "limit") === "nodes" ? minutesOf(form) : 0,
      max_plies: wholeNumber(form, "max_plies", 1),
      play: playOf(form),
    }),
  );
}

/**
 * A page for some work that has only a budget.
 * @param {{ title: string, about: string, route: string, minutes: number }} work
 * @returns {(visit: Visit) => Promise<void>}
 */
function budgetPage({ title, about, route, minutes }) {
  return (visit) =>
    formPage(visit, { title, about, own: [], settings: [field("Minutes", numberInput("minutes", minutes))] }, (form) =>
      startRun(route, { variant: textOf(form, "variant"), minutes: minutesOf(form), seed: wholeNumber(form, "seed") }),
    );
}

export const discoveryPage = budgetPage({
  title: "New discovery",
  about: "The lab searches its own games for features that the engine lacks, and then proves them in fresh ones.",
  route: "discoveries",
  minutes: 10,
});

export const guidePage = budgetPage({
  title: "New guide",
  about: "One page that teaches a variant: its pieces' worth, principles, openings, endings, a game and puzzles.",
  route: "guides",
  minutes: 30,
});
