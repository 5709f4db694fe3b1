// Paints the picture and, in the same stroke, that frame's boxes.

import { blank, clamp, themed } from "./dom.js";
import { on, shownObjects, state } from "./state.js";
import { LOST } from "./track.js";
import { panBy, pictureRectangle, stage, toStage } from "./view.js";

const HANDLE = 7;
const TAG_HEIGHT = 18;
const LONGEST_TAG = 28;
const MOST_TAGS = 30; // more would hide the picture
const CRISP_FROM = 6; // screen pixels to one of the picture's, beyond which they show as squares

/** Each handle's place in a box, in parts of its width and height; corners first. */
const HANDLES = [
  [0, 0],
  [1, 0],
  [1, 1],
  [0, 1],
  [0.5, 0],
  [1, 0.5],
  [0.5, 1],
  [0, 0.5],
];

export function handles(box) {
  const [x, y, width, height] = toStage(box);
  const roomy = Math.min(width, height) > 5 * HANDLE;
  return HANDLES.slice(0, roomy ? 8 : 4).map((part) => ({
    part,
    at: [x + part[0] * width, y + part[1] * height],
  }));
}

/** The boxes to show on this frame, the selected one last. A guess shows only when selected. */
export function shownBoxes() {
  const boxes = [];
  for (const object of shownObjects()) {
    const selected = object.name === state.selected;
    const drafted = state.draft?.name === object.name && state.draft.box;
    const box = drafted || object.marks.get(state.frame) || object.track.box(state.frame);
    const lost = !drafted && object.track.status(state.frame) === LOST;
    if (box && (selected || !lost)) boxes.push({ object, box, lost, selected });
  }
  return boxes.sort((one, other) => one.selected - other.selected);
}

function paint() {
  if (!state.picture) return;
  const pen = blank(stage);
  const rectangle = pictureRectangle();
  pen.imageSmoothingEnabled = rectangle[2] / state.picture.width < CRISP_FROM;
  pen.drawImage(state.picture, ...rectangle);
  stage.dataset.frame = state.frame;

  const boxes = shownBoxes();
  for (const { object, box, lost, selected } of boxes) {
    paintBox(pen, box, object.colour, lost);
    if (selected || boxes.length <= MOST_TAGS) {
      paintTag(pen, shortened(object.name) + (lost ? " · lost" : ""), toStage(box), object.colour);
    }
    if (selected && !state.playing) paintHandles(pen, box, object.colour);
  }
  if (state.draft?.box && state.draft.name === null) paintBox(pen, state.draft.box, "#fff", false);
  if (state.draft?.line) paintLine(pen, state.draft.line);
}

function shortened(name) {
  const letters = [...name];
  return letters.length > LONGEST_TAG ? `${letters.slice(0, LONGEST_TAG).join("")}…` : name;
}

/** A dark edge keeps a line visible on any picture. */
function strokeEdged(pen, path, colour) {
  for (const [lineWidth, strokeStyle] of [
    [4, "#0005"],
    [2, colour],
  ]) {
    Object.assign(pen, { lineWidth, strokeStyle }).stroke(path);
  }
}

function paintBox(pen, box, colour, dashed) {
  const path = new Path2D();
  path.rect(...toStage(box).map(Math.round)); // Between two screen pixels, a line is blurred.
  pen.setLineDash(dashed ? [6, 5] : []);
  strokeEdged(pen, path, colour);
  pen.setLineDash([]);
}

function paintTag(pen, text, [x, y, width, height], colour) {
  if (x + width < 0 || y + height < 0 || x > stage.clientWidth || y > stage.clientHeight) return;
  const length = pen.measureText(text).width + 10;
  const left = clamp(x - 1, 0, stage.clientWidth - length);
  const top = Math.max(y - TAG_HEIGHT - 5, 0);
  pen.fillStyle = colour;
  pen.beginPath();
  pen.roundRect(left, top, length, TAG_HEIGHT, 3);
  pen.fill();
  pen.fillStyle = themed("stage");
  pen.fillText(text, left + 5, top + 13);
}

function paintHandles(pen, box, colour) {
  Object.assign(pen, { fillStyle: "#fff", strokeStyle: colour, lineWidth: 1.5 });
  for (const { at } of handles(box)) {
    const square = [at[0] - HANDLE / 2, at[1] - HANDLE / 2, HANDLE, HANDLE];
    pen.fillRect(...square);
    pen.strokeRect(...square);
  }
}

function paintLine(pen, line) {
  const [[x0, y0], [x1, y1]] = line.map(toStage);
  const slope = Math.atan2(y1 - y0, x1 - x0);
  const [across, down] = [-6 * Math.sin(slope), 6 * Math.cos(slope)];
  const serif = (x, y) => `M${x - across} ${y - down}L${x + across} ${y + down}`;
  strokeEdged(pen, new Path2D(`M${x0} ${y0}L${x1} ${y1}${serif(x0, y0)}${serif(x1, y1)}`), "#fff");
}

on("picture view objects tracks selected hidden draft playing", paint);
new ResizeObserver(() => state.video && panBy(0, 0)).observe(stage);
