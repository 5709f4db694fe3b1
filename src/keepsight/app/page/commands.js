// Everything that a key or a button does. The list of keys on the page is made from this table.

import { $, element, present } from "./dom.js";
import { openExports } from "./exports.js";
import { say } from "./notice.js";
import { deleteObject, editName } from "./objects.js";
import { goTo, heading, hold, play, step } from "./player.js";
import { edit, send } from "./server.js";
import { on, selection, set, shownObjects, state, toggleHidden } from "./state.js";
import { reveal, zoomBy } from "./view.js";

/** Go to the nearest of the frames that `framesOf` gives for each shown object. */
function jump(direction, framesOf, what) {
  const stops = shownObjects()
    .flatMap((object) => [...framesOf(object)].map((frame) => ({ frame, object })))
    .filter(({ frame }) => (frame - heading()) * direction > 0)
    .sort((one, other) => (one.frame - other.frame) * direction);
  if (!stops.length) return say(`No ${what} ${direction > 0 ? "after" : "before"} this frame.`);
  const [{ frame, object }] = stops;
  set({ selected: object.name });
  goTo(frame, stops.find((stop) => stop.frame !== frame)?.frame);
  const box = object.track.box(frame);
  if (box) reveal(box);
}

const toDoubt = (direction) => () => jump(direction, ({ track }) => track.doubts(), "doubts");
const toMark = (direction) => () => jump(direction, ({ marks }) => marks.keys(), "marks");
const takeTool = (tool) => () => set({ tool: state.tool === tool ? null : tool });
const here = () => ({ name: state.selected, frame: state.frame });
const trackedBox = () => selection()?.track.box(state.frame);
const marked = () => selection()?.marks.has(state.frame);

const selectBy = (offset) => () => {
  const index = state.objects.indexOf(selection());
  const next = index < 0 ? 0 : (index + offset) % state.objects.length;
  set({ selected: state.objects.at(next).name });
};

const travel = (action, verb) => async () => {
  const answer = await edit(action);
  if (answer) say(`${verb}: ${answer.result}`);
};

function escape() {
  set(state.draft || state.tool ? { draft: null, tool: null } : { selected: null });
}

function keep() {
  edit("mark", { ...here(), box: trackedBox().map((value) => Number(value.toFixed(2))) });
}

function remove() {
  if (state.tool !== "measure") return edit("unmark", here());
  set({ tool: null });
  return edit("unmeasure");
}

function trackAgain() {
  if (confirm("Replace the saved tracks with fresh ones, made from the same marks?"))
    send("track-again");
}

const any = () => state.objects.length;
const removable = () => (state.tool === "measure" ? state.project.scale : marked());
const command = (keys, title, run, possible = () => true) => ({ keys, title, run, possible });

const COMMANDS = {
  play: command(["Space"], "Play or pause", () => (state.playing ? hold() : play())),
  back: command(["←"], "Back one frame", () => step(-1)),
  forward: command(["→"], "Forward one frame", () => step(1)),
  leapBack: command(["Shift+←"], "Back ten frames", () => step(-10)),
  leap: command(["Shift+→"], "Forward ten frames", () => step(10)),
  first: command(["Home"], "First frame", () => goTo(0)),
  last: command(["End"], "Last frame", () => goTo(state.video.count)),
  nextDoubt: command(["D"], "Next doubtful frame", toDoubt(1), any),
  previousDoubt: command(["Shift+D"], "Previous doubtful frame", toDoubt(-1), any),
  nextMark: command(["M"], "Next mark", toMark(1), any),
  previousMark: command(["Shift+M"], "Previous mark", toMark(-1), any),
  zoomIn: command(["+", "="], "Zoom in", () => zoomBy(1.5)),
  zoomOut: command(["-"], "Zoom out", () => zoomBy(1 / 1.5)),
  fit: command(["0"], "Show the whole picture", () => zoomBy(0)),
  add: command(["N"], "Draw a new object, even inside another", takeTool("add")),
  redraw: command(["R"], "Redraw the selected object", takeTool("redraw"), selection),
  keep: command(["K"], "Keep this box as a mark", keep, () => trackedBox() && !marked()),
  gone: command(
    ["G"],
    "Gone from here",
    () => edit("mark", { ...here(), box: null }),
    () => selection() && selection().marks.get(state.frame) !== null,
  ),
  unmark: command(["Delete", "Backspace"], "Remove the mark on this frame", remove, removable),
  delete: command(
    ["Shift+Delete"],
    "Delete the object",
    () => deleteObject(state.selected),
    selection,
  ),
  previousObject: command(["↑"], "Select the previous object", selectBy(-1), any),
  nextObject: command(["↓"], "Select the next object", selectBy(1), any),
  rename: command(["F2"], "Rename the object", editName, selection),
  hide: command(["H"], "Hide or show the object", () => toggleHidden(state.selected), selection),
  measure: command(["L"], "Set the scale with a line of known length", takeTool("measure")),
  undo: command(["Ctrl+Z"], "Undo", travel("undo", "Undone"), () => state.project.undoable),
  redo: command(
    ["Ctrl+Shift+Z", "Ctrl+Y"],
    "Redo",
    travel("redo", "Redone"),
    () => state.project.redoable,
  ),
  export: command(["E"], "Export", openExports, any),
  escape: command(["Escape"], "Give up drawing, or select nothing", escape),
  help: command(["?"], "List the keys", () => present($("#help"))),
  stop: command([], "Stop tracking; what is tracked stays", () => send("pause", { paused: true })),
  resume: command([], "Track what is left", () => send("pause", { paused: false })),
  again: command([], "Track everything afresh from the marks", trackAgain, any),
};

const KEY_NAMES = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" };

function chord({ key, ctrlKey, metaKey, shiftKey, altKey }) {
  const name = KEY_NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key);
  const symbol = /^[^a-z ]$/i.test(key); // Keyboards differ in which symbols need Shift.
  const held = [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shiftKey && !symbol && "Shift"];
  return [...held.filter(Boolean), name].join("+");
}

addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (!state.project || $("dialog[open]")) return;
  if (target.matches("input, select")) {
    if (target.matches("input") && (key === "Enter" || key === "Escape")) target.blur();
    return;
  }
  if (key === " " && target.matches("button")) return;
  const found = Object.values(COMMANDS).find(({ keys }) => keys.includes(chord(event)));
  if (!found) return;
  event.preventDefault();
  // The frame and the objects must stay as they are under a box that is being drawn.
  if (found.possible() && (!state.draft || found === COMMANDS.escape)) found.run();
});

// After a click or a choice, the keys belong to the video again.
addEventListener("click", ({ target, detail }) => detail && target.closest("button")?.blur(), true);
addEventListener("change", ({ target }) => target.matches("select") && target.blur());

const buttons = document.querySelectorAll("[data-command]");
for (const button of buttons) {
  const { keys, title, run } = COMMANDS[button.dataset.command];
  button.title = keys.length ? `${title} (${keys[0]})` : title;
  if (!button.textContent) button.ariaLabel = title;
  if (button.closest("#selection"))
    button.append(element("kbd", {}, keys[0].replace("Delete", "Del")));
  Object.assign(button, { disabled: true, onclick: () => run() });
}

for (const { keys, title } of Object.values(COMMANDS).filter(({ keys }) => keys.length)) {
  const caps = element("dt", {}, element("kbd", {}, keys[0]));
  $("#keys").append(element("div", {}, caps, element("dd", {}, title)));
}

on("project frame selected tool connected", () => {
  for (const button of state.project ? buttons : []) {
    const name = button.dataset.command;
    button.disabled = !state.connected || !COMMANDS[name].possible();
    button.classList.toggle("pressed", name === state.tool);
  }
});
