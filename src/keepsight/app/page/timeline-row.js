// Paints the timeline's ruler and rows for the frames from `first` to `first + length`.

import { blank, themed } from "./dom.js";
import { frameAt } from "./player.js";
import { state } from "./state.js";
import { GONE, LOST, VISIBLE } from "./track.js";

const TICK_SECONDS = [
  0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600,
];
const TICK_ROOM = 80;
const PAD = 3;

export function clock(seconds, decimals) {
  const rounded = Number(seconds.toFixed(decimals));
  const [hours, minutes] = [Math.floor(rounded / 3600), Math.floor(rounded / 60) % 60];
  const rest = (rounded % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

export function paintRuler(canvas, { first, length }) {
  const pen = blank(canvas);
  const { times, count } = state.video;
  const [from, to] = [
    times[Math.floor(first)],
    times[Math.min(Math.ceil(first + length), count - 1)],
  ];
  const least = ((to - from) * TICK_ROOM) / canvas.clientWidth;
  const gap = TICK_SECONDS.find((seconds) => seconds >= least) ?? Math.ceil(least / 3600) * 3600;
  Object.assign(pen, { fillStyle: themed("quiet"), font: `11px ${themed("font")}` });
  let free = 0;
  for (let tick = Math.ceil(from / gap); tick * gap <= to; tick++) {
    const frame = frameAt(tick * gap + 1e-6);
    const x = Math.round(((frame + 0.5 - first) / length) * canvas.clientWidth);
    if (x < free) continue; // Frames are evenly spaced here, though their times may not be.
    pen.fillRect(x, canvas.clientHeight - 7, 1, 7);
    pen.fillText(clock(times[frame], gap < 1 ? 2 : 0), x + 4, canvas.clientHeight - 7);
    free = x + TICK_ROOM * 0.7;
  }
}

/** The worst of some frames, so that one lost frame shows in an hour of good ones. */
function worst(track, start, stop) {
  let [kind, height] = [null, 1];
  for (let frame = start; frame < stop; frame++) {
    const status = track.status(frame);
    if (status === LOST) return ["lost", 1];
    if (status === GONE) kind ??= "gone";
    if (status !== VISIBLE) continue;
    height = Math.min(height, track.score(frame));
    if (kind !== "doubtful") kind = track.doubtful(frame) ? "doubtful" : "score";
  }
  return [kind, height];
}

export function paintRow(canvas, { track, marks, colour }, { first, length }) {
  const pen = blank(canvas);
  const [width, room] = [canvas.clientWidth, canvas.clientHeight - 2 * PAD];
  const paths = Object.fromEntries(
    ["score", "doubtful", "lost", "gone"].map((kind) => [kind, new Path2D()]),
  );
  for (let x = 0; x < width; x++) {
    const start = Math.floor(first + (x / width) * length);
    const stop = Math.max(Math.floor(first + ((x + 1) / width) * length), start + 1);
    const [kind, height] = worst(track, start, stop);
    paths[kind]?.rect(x, PAD + room * (1 - height), 1, room * height);
  }
  for (const [kind, path] of Object.entries(paths)) {
    pen.fillStyle = themed(kind);
    pen.fill(path);
  }
  Object.assign(pen, { strokeStyle: themed("stage"), lineWidth: 1.5 });
  for (const [frame, box] of marks) {
    const [x, y] = [((frame + 0.5 - first) / length) * width, canvas.clientHeight / 2];
    const shape = new Path2D(box ? `M${x - 7} ${y}l7-7 7 7-7 7z` : `M${x - 2.5} ${y - 9}h5v18h-5z`);
    pen.fillStyle = colour;
    pen.fill(shape);
    pen.stroke(shape);
  }
}
