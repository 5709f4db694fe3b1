// What the page knows, and who to tell when it changes.

export const state = {
  video: null, // name, width, height, aspect, count, times, quickFrames
  project: null, // the server's latest answer
  objects: [], // name, label, colour, marks, track
  selected: null, // an object's name
  hidden: new Set(),
  frame: 0, // the frame on the screen: set only together with `picture`
  picture: null,
  playing: false,
  tool: null, // "add", "redraw" or "measure"
  draft: null, // the box or line under the mouse, until the server has it
  connected: true,
};

const listeners = [];
const news = new Set();

/** Call `listener` before the next paint whenever one of these topics has changed. */
export function on(topics, listener) {
  listeners.push({ topics: topics.split(" "), listener });
}

export function changed(...topics) {
  if (!news.size) requestAnimationFrame(tell);
  for (const topic of topics) news.add(topic);
}

function tell() {
  const told = new Set(news);
  news.clear();
  for (const { topics, listener } of listeners) {
    if (topics.some((topic) => told.has(topic))) listener();
  }
}

export function set(values) {
  Object.assign(state, values);
  changed(...Object.keys(values));
}

export const selection = () => state.objects.find(({ name }) => name === state.selected);

export const shownObjects = () => state.objects.filter(({ name }) => !state.hidden.has(name));

export function toggleHidden(name) {
  if (!state.hidden.delete(name)) state.hidden.add(name);
  changed("hidden");
}
