// Starts the page. Each of these modules wires up its own part of it.

import "./commands.js";
import "./gestures.js";
import "./status.js";
import "./timeline.js";
import { $, addIcons } from "./dom.js";
import { say } from "./notice.js";
import { picture } from "./pictures.js";
import { goTo } from "./player.js";
import { refresh, request } from "./server.js";
import { changed, set, state } from "./state.js";

addIcons(document);
try {
  set({ video: await (await request("video")).json() });
  // Counting the frames of a long video takes a moment, and the first picture does not wait.
  set({ picture: await picture(0) });
  const times = new Float64Array(await (await request("times")).arrayBuffer());
  const quickFrames = await (await request("quick-frames")).json();
  Object.assign(state.video, { times, count: times.length, quickFrames });
  changed("times");
  // A reload comes back to the same frame.
  goTo(Number(sessionStorage.frame ?? 0));
  addEventListener("pagehide", () => (sessionStorage.frame = state.frame));
  addEventListener("focus", refresh);
  await refresh();
  set({ selected: state.objects[0]?.name ?? null });
} catch (error) {
  $("#hint").textContent = "";
  say(error.message, { error: true, seconds: Infinity });
}
