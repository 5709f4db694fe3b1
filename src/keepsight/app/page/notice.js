// A passing message over the picture.

import { $ } from "./dom.js";

const notice = $("#notice");
let timer;

export function say(text, { error = false, seconds = error ? 10 : 3 } = {}) {
  Object.assign(notice, { textContent: text, hidden: !text });
  notice.classList.toggle("error", error);
  clearTimeout(timer);
  if (Number.isFinite(seconds)) timer = setTimeout(() => say(""), seconds * 1000);
}

export const complain = (error) => say(error.message, { error: true });
