// The Play screen.

import { empty, h } from "./dom.js";

/** @param {import("./app.js").Session} session @returns {Promise<import("./app.js").Screen>} */
export async function playScreen({ file }) {
  const { command } = await file.ask("play_command");
  return { element: h("div.play-command", {}, empty("Play in a terminal", `Save your changes, and then run \`${command}\`.`)) };
}
