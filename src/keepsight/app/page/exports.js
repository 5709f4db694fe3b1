// The export dialog: the server writes a file, and the browser downloads it.

import { $, element, present } from "./dom.js";
import { refresh, request, send } from "./server.js";
import { on, state } from "./state.js";

const dialog = $("#export");
let outcome = { text: "", error: false };
let writing = false;

export function openExports() {
  outcome = { text: "", error: false };
  render();
  present(dialog);
}

async function download({ name, title }) {
  [writing, outcome] = [true, { text: `${title}: writing…`, error: false }];
  render();
  setTimeout(refresh, 100);
  try {
    const every = name === "yolo" ? Math.round($("#every").value) : 1;
    const { result: ticket } = await (await request("export", { format: name, every })).json();
    if (ticket) element("a", { href: `downloads/${ticket}`, download: "" }).click();
    outcome = { text: ticket ? `${title}: sent to your downloads.` : "Cancelled.", error: false };
  } catch (error) {
    outcome = { text: error.message, error: true };
  }
  writing = false;
  render();
}

function advice({ left, running, scale }) {
  if (left && running) return "Still tracking. The exports will be ready when it ends.";
  if (left) return "Tracking was stopped part of the way. Resume it to export.";
  if (scale) return `The motion table has a scale of ${scale}.`;
  return "The motion table is in pixels. For real units, draw a line of known length (L).";
}

function render() {
  const { left, exported } = state.project;
  for (const button of $("#formats").children) button.disabled = writing || left > 0;
  $("#export-note").textContent = outcome.text || advice(state.project);
  $("#export-note").classList.toggle("error", outcome.error);
  $("#exporting").hidden = exported === null;
  $("#exporting progress").value = exported ?? 0;
}

$("#exporting button").onclick = () => send("cancel-export");

on("video", () => {
  for (const format of state.video.formats) {
    const button = element("button", { name: format.name, onclick: () => download(format) });
    button.append(
      element("strong", {}, format.title),
      element("span", { className: "quiet" }, format.suffix),
    );
    $("#formats").append(button);
  }
});
on("project", render);
