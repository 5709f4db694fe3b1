// The words on the page: the video, the frame, the work in hand, and what to do next.

import { $, element, setIcon } from "./dom.js";
import { clock } from "./timeline-row.js";
import { goTo, heading } from "./player.js";
import { edit } from "./server.js";
import { changed, on, selection, state } from "./state.js";
import { GONE, LOST, UNTRACKED } from "./track.js";

const write = (id, text) => {
  if ($(id).textContent !== text) $(id).textContent = text;
};

function hint() {
  const object = selection();
  if (state.tool === "measure") {
    const removal = state.project.scale ? ", or press Delete to remove the scale" : "";
    return `Drag along something whose length you know${removal}`;
  }
  if (state.tool === "redraw" && object) return `Drag a box around ${object.name}`;
  if (state.tool || !state.objects.length) return "Drag a box around anything to follow it";
  if (state.playing || object?.track.status(state.frame) !== LOST) return "";
  return `${object.name} is lost here. If you can see it, press R and draw its box`;
}

function whereabouts({ name, marks, track }) {
  const status = track.status(state.frame);
  if (marks.get(state.frame)) return `${name} is where you marked it.`;
  if (status === GONE) return `${name} is marked as gone.`;
  if (status === UNTRACKED) return `${name} is not tracked here yet.`;
  const verdict = status === LOST ? "lost" : track.doubtful(state.frame) ? "doubtful" : "in sight";
  return `${name} is ${verdict}, score ${track.score(state.frame).toFixed(2)}.`;
}

on("video", () => {
  const { name, folder, marksFile, tracksFile } = state.video;
  document.title = `${name} · keepsight`;
  write("#video-name", name);
  write("#file-names", `${marksFile}\n${tracksFile}`);
  write("#folder", `in ${folder}`);
  $("#method").append(...state.video.methods.map((method) => element("option", {}, method)));
});

on("times", () => {
  const { width, height, count } = state.video;
  const frames = `${count.toLocaleString("en")} frame${count === 1 ? "" : "s"}`;
  write("#video-facts", `${width}×${height} · ${frames}`);
  $("#frame").max = count - 1;
});

on("objects", () => {
  $("#method").value = state.project.method;
});

on("project connected", () => {
  if (!state.project) return;
  const { running, left, workload, problem, saved, warming } = state.project;
  const busy = running && state.connected;
  const done = 1 - left / (workload || 1);
  const doing = left ? `${busy ? "Tracking," : "Stopped at"} ${Math.floor(100 * done)}%` : "";
  write("#work", busy && warming ? "Getting ready. The very first run takes longer" : doing);
  Object.assign($("#progress"), { hidden: !busy, value: done });
  $("[data-command=stop]").hidden = !busy;
  $("[data-command=resume]").hidden = running || !left;
  write("#problem", problem ?? "");
  write("#saved", problem ? "Files" : saved ? "Saved" : "Will be saved as");
  $("#saved").classList.toggle("done", saved && !problem);
});

on("frame heading playing", () => {
  const { times } = state.video;
  if (document.activeElement !== $("#frame")) $("#frame").value = state.frame;
  write("#clock", `${clock(times[state.frame], 2)} / ${clock(times.at(-1), 2)}`);
  setIcon($("[data-command=play]"), state.playing ? "pause" : "play");
  document.body.classList.toggle("seeking", heading() !== state.frame);
});

on("frame playing objects tracks selected tool draft connected", () => {
  if (!state.picture || !state.project) return;
  const object = selection();
  write("#hint", state.draft || !state.connected ? "" : hint());
  $("#selection").hidden = !object;
  if (object) write("#whereabouts", whereabouts(object));
});

$("#frame").onchange = ({ target }) =>
  goTo(target.value === "" ? state.frame : target.valueAsNumber);
$("#frame").onfocus = ({ target }) => target.select();
$("#method").onchange = async ({ target }) => {
  await edit("method", { name: target.value });
  changed("objects");
};
