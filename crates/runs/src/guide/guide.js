// Steps through a guide's model game.
const model = document.querySelector("#model");
const positions = [...document.querySelectorAll("#model .frame")];
const moveButtons = [...document.querySelectorAll("#model .moves button")];
let shownPly = 0;

/** @param {number} ply */
function showPly(ply) {
  shownPly = Math.min(Math.max(ply, 0), positions.length - 1);
  positions.forEach((position, place) => position.toggleAttribute("hidden", place !== shownPly));
  for (const button of moveButtons) button.removeAttribute("aria-current");
  moveButtons[shownPly - 1]?.setAttribute("aria-current", "step");
}

moveButtons.forEach((button, place) => button.addEventListener("click", () => showPly(place + 1)));
document.querySelector("#back")?.addEventListener("click", () => showPly(shownPly - 1));
document.querySelector("#on")?.addEventListener("click", () => showPly(shownPly + 1));
model?.addEventListener("keydown", (event) => {
  if (!(event instanceof KeyboardEvent)) return;
  if (event.key === "ArrowLeft") showPly(shownPly - 1);
  if (event.key === "ArrowRight") showPly(shownPly + 1);
});
