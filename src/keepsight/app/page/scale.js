// Asks how long a drawn line really is.

import { $ } from "./dom.js";
import { say } from "./notice.js";
import { edit } from "./server.js";
import { state } from "./state.js";

const dialog = $("#scale");
const form = $("#scale-form");

/** Resolves once the question is answered or dismissed. */
export function askLength(line) {
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = resolve;
    form.onsubmit = async (event) => {
      event.preventDefault();
      const { length, unit, axes } = Object.fromEntries(new FormData(form));
      dialog.close();
      const values = { line, length: Number(length), unit, axes: Boolean(axes) };
      if (await edit("measure", values)) say(`The scale is ${state.project.scale}.`);
    };
  });
}
