// The list of objects: name, label, hide and delete.

import { $, addIcons, setIcon } from "./dom.js";
import { say } from "./notice.js";
import { edit } from "./server.js";
import { changed, on, set, state, toggleHidden } from "./state.js";

const list = $("#objects");
const field = (row, name) => $(`[name=${name}]`, row);

export async function deleteObject(name) {
  if (await edit("delete", { name })) say(`Deleted ${name}. Undo brings it back.`);
}

export const editName = () => field($(".selected", list), "name").select();

async function rename(name, to) {
  if (!(await edit("rename", { name, to }))) return;
  if (state.hidden.delete(name)) state.hidden.add(to);
  if (state.selected === null) set({ selected: to });
}

function newRow() {
  const row = $("#object").content.firstElementChild.cloneNode(true);
  const name = () => row.dataset.name;
  addIcons(row);
  row.addEventListener("pointerdown", () => set({ selected: name() }));
  field(row, "hide").onclick = () => toggleHidden(name());
  field(row, "delete").onclick = () => deleteObject(name());
  row.addEventListener("change", async ({ target }) => {
    const text = target.value.trim();
    if (target.name === "name") await rename(name(), text);
    else await edit("label", { name: name(), label: text });
    changed("objects"); // What was refused goes back to what it was.
  });
  row.addEventListener("keydown", ({ key, target }) => {
    if (key === "Escape" && target.matches("input")) target.value = target.defaultValue;
  });
  return list.appendChild(row);
}

function fill(input, text) {
  input.defaultValue = text;
  if (input !== document.activeElement) input.value = text;
}

function render() {
  $("#no-objects").hidden = state.objects.length > 0;
  while (list.children.length > state.objects.length) list.lastChild.remove();
  state.objects.forEach(({ name, label, colour }, index) => {
    const row = list.children[index] ?? newRow();
    row.dataset.name = name;
    row.style.setProperty("--colour", colour);
    row.classList.toggle("selected", name === state.selected);
    row.classList.toggle("dimmed", state.hidden.has(name));
    fill(field(row, "name"), name);
    fill(field(row, "label"), label === name ? "" : label);
    setIcon(field(row, "hide"), state.hidden.has(name) ? "eye-shut" : "eye");
  });
}

on("objects selected hidden", render);
on("selected", () => $(".selected", list)?.scrollIntoView({ block: "nearest" }));
