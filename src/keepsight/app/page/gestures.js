// The mouse on the picture: draw, move, resize, measure, pan and zoom.

import { clamp, drag, pans } from "./dom.js";
import { hold } from "./player.js";
import { askLength } from "./scale.js";
import { edit } from "./server.js";
import { handles, shownBoxes } from "./stage.js";
import { changed, selection, set, state } from "./state.js";
import { panBy, stage, toStage, toVideo, zoomBy } from "./view.js";

const REACH = 7; // screen pixels around a handle that catch it
const CLICK = 4; // a shorter drag is a click

const pointer = (event) => [event.offsetX, event.offsetY];
const distance = ([x0, y0], [x1, y1]) => Math.hypot(x1 - x0, y1 - y0);

function inPicture(event) {
  const [x, y] = toVideo(pointer(event));
  return [clamp(x, 0, state.video.width), clamp(y, 0, state.video.height)];
}

function between([x0, y0], [x1, y1]) {
  return [Math.min(x0, x1), Math.min(y0, y1), Math.abs(x1 - x0), Math.abs(y1 - y0)];
}

/** What a press here would take hold of: a handle, or else the smallest box around it. */
function grip(event) {
  if (state.tool || event.shiftKey) return null;
  const [x, y] = pointer(event);
  const boxes = shownBoxes();
  const chosen = boxes.find(({ selected }) => selected);
  const handle = chosen && handles(chosen.box).find(({ at }) => distance(at, [x, y]) <= REACH);
  if (handle) return { ...chosen, part: handle.part };
  const around = boxes.filter(({ box }) => {
    const [left, top, width, height] = toStage(box);
    return x >= left - 2 && x <= left + width + 2 && y >= top - 2 && y <= top + height + 2;
  });
  return around.sort((one, other) => one.box[2] * one.box[3] - other.box[2] * other.box[3])[0];
}

function reshaped({ box: [x, y, width, height], part }, right, down) {
  if (!part) return [x + right, y + down, width, height];
  const corner = (side) => [
    x + side * width + (part[0] === side ? right : 0),
    y + side * height + (part[1] === side ? down : 0),
  ];
  return between(corner(0), corner(1));
}

/** A function from the pointer's latest event to what is being drawn. */
function drafter(down, held) {
  const start = inPicture(down);
  if (state.tool === "measure") return (event) => ({ line: [start, inPicture(event)] });
  if (held) {
    return (event) => {
      const [x, y] = inPicture(event);
      return { name: held.object.name, box: reshaped(held, x - start[0], y - start[1]) };
    };
  }
  const redraws = state.tool === "redraw" || (down.shiftKey && state.tool !== "add");
  const name = redraws && selection() ? state.selected : null;
  return (event) => ({ name, box: between(start, inPicture(event)) });
}

async function finish({ name, box, line }, frame) {
  const round = (values) => values.map((value) => Math.round(value * 100) / 100);
  if (line) return askLength(line.map(round));
  const answer = await edit(name === null ? "add" : "mark", {
    ...(name !== null && { name }),
    frame,
    box: round(box),
  });
  if (!answer) return;
  const selected = name ?? state.objects.at(-1).name;
  state.hidden.delete(selected);
  set({ selected });
  changed("hidden");
}

function draw(down) {
  const held = grip(down);
  const draftAt = drafter(down, held);
  const [origin, frame] = [pointer(down), state.frame];
  const pressed = {};
  set({ draft: pressed, ...(held && { selected: held.object.name }) });
  hold();
  const move = (event) => {
    if (!state.draft) return; // Escape gave it up.
    if (state.draft !== pressed || distance(origin, pointer(event)) >= CLICK) {
      set({ draft: draftAt(event) });
    }
  };
  drag(down, move, async (event) => {
    const { draft } = state;
    if (draft === pressed && !held && !state.tool) set({ selected: null });
    if (draft && draft !== pressed && event.type === "pointerup") {
      set({ tool: null });
      await finish(draft, frame);
    }
    if (state.draft === draft) set({ draft: null });
  });
}

function cursor(held) {
  if (!held?.part) return held ? "move" : "crosshair";
  const [across, down] = held.part;
  return `${["n", "", "s"][down * 2]}${["w", "", "e"][across * 2]}-resize`;
}

stage.addEventListener("pointerdown", (down) => {
  if (!state.picture || !state.project) return;
  document.activeElement.blur();
  if (!pans(down)) return draw(down);
  stage.style.cursor = "grabbing";
  drag(down, (event) => panBy(event.movementX, event.movementY));
});

stage.addEventListener("pointermove", (event) => {
  if (state.picture && !event.buttons) stage.style.cursor = cursor(grip(event));
});

stage.addEventListener("wheel", (event) => {
  event.preventDefault();
  // A pinch on a touchpad arrives as a slow wheel with Ctrl held.
  const turn = clamp(event.deltaY * (event.ctrlKey ? 5 : 1), -150, 150);
  if (state.picture) zoomBy(Math.exp(-turn / 400), pointer(event));
});

stage.addEventListener("contextmenu", (event) => event.preventDefault());
