// The timeline: a row for each object, scrubbing, and zooming in on part of the video.

import { $, clamp, drag, element, pans } from "./dom.js";
import { paintRow, paintRuler } from "./timeline-row.js";
import { goTo, heading } from "./player.js";
import { changed, on, set, state } from "./state.js";

const FEWEST_FRAMES = 30;
const MARK_REACH = 6; // screen pixels within which a click lands on a mark
const QUICK_REACH = 2; // and on a frame that is quick to decode

const [timeline, ruler, playhead] = ["#timeline", "#ruler", "#playhead"].map((id) => $(id));
const rows = $("#timeline-rows");
const range = { first: 0, length: 1 };

function show(first, length) {
  const { count } = state.video;
  range.length = clamp(length, Math.min(FEWEST_FRAMES, count), count);
  range.first = clamp(first, 0, count - range.length);
  changed("range");
}

const partAt = (event) => (event.clientX - ruler.getBoundingClientRect().left) / ruler.clientWidth;
const frameUnder = (event) => range.first + clamp(partAt(event), 0, 1) * range.length - 0.5;
const framesIn = (pixels) => (pixels / ruler.clientWidth) * range.length;

function nearest(frames, event, pixels) {
  const aim = frameUnder(event);
  let [best, least] = [null, framesIn(pixels)];
  for (const frame of frames) {
    if (Math.abs(frame - aim) <= least) [best, least] = [frame, Math.abs(frame - aim)];
  }
  return best;
}

const scrubbed = (event) =>
  nearest(state.video.quickFrames, event, QUICK_REACH) ?? frameUnder(event);

function buildRows() {
  while (rows.children.length > state.objects.length) rows.lastChild.remove();
  state.objects.forEach(({ name, colour }, index) => {
    const row =
      rows.children[index] ??
      rows.appendChild(
        element("div", { className: "timeline-row" }, element("span"), element("canvas")),
      );
    row.firstChild.textContent = row.firstChild.title = name;
    row.style.setProperty("--colour", colour);
    row.classList.toggle("selected", name === state.selected);
    row.classList.toggle("dimmed", state.hidden.has(name));
  });
}

function paintRowsInView() {
  const height = rows.firstChild?.offsetHeight;
  const top = Math.floor(rows.scrollTop / height);
  state.objects
    .slice(top, top + Math.ceil(rows.clientHeight / height) + 1)
    .forEach((object, n) => {
      paintRow(rows.children[top + n].lastChild, object, range);
    });
}

function placePlayhead() {
  const part = (heading() + 0.5 - range.first) / range.length;
  playhead.hidden = part < 0 || part > 1;
  playhead.style.translate = `${ruler.offsetLeft + part * ruler.clientWidth}px`;
}

function followPlayhead() {
  const ahead = heading() - range.first;
  if (ahead < -1 || ahead > range.length) show(heading() - range.length / 2, range.length);
}

timeline.addEventListener("pointerdown", (down) => {
  if (!state.project || down.target === rows) return; // The scroll bar.
  document.activeElement.blur();
  if (pans(down)) {
    return drag(down, (event) => show(range.first - framesIn(event.movementX), range.length));
  }
  const object = state.objects[[...rows.children].indexOf(down.target.closest(".timeline-row"))];
  if (object) set({ selected: object.name });
  if (partAt(down) < 0) return;
  goTo(nearest(object?.marks.keys() ?? [], down, MARK_REACH) ?? scrubbed(down));
  drag(down, (event) => goTo(scrubbed(event)));
});

timeline.addEventListener("wheel", (event) => {
  const part = partAt(event);
  if (!state.project || part < 0) return; // Over the names, the wheel scrolls the rows.
  event.preventDefault();
  const anchor = range.first + part * range.length + framesIn(event.deltaX);
  show(range.first, range.length * Math.exp(clamp(event.deltaY, -150, 150) / 250));
  show(anchor - part * range.length, range.length);
});

timeline.addEventListener("contextmenu", (event) => event.preventDefault());
rows.addEventListener("scroll", () => changed("range"));
new ResizeObserver(() => state.project && changed("range")).observe(timeline);

on("times", () => show(0, state.video.count));
on("objects selected hidden", buildRows);
on("selected", () => $(".selected", rows)?.scrollIntoView({ block: "nearest" }));
on("range", () => paintRuler(ruler, range));
on("range objects tracks", paintRowsInView);
on("frame", followPlayhead);
on("range frame heading", placePlayhead);
