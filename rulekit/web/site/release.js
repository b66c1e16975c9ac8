// What hosts/publishing/site.py has put into this site.

import { Unreachable } from "../server.js";

/**
 * Paths are from the top of the site. A browser keeps those that are `first` at once, and the `last` later.
 * @typedef {{version: string, answers: string, loader: string, runtime: string, python: string, stdlib: string, info: object,
 *   wabt: string, rulebooks: Record<string, string>, packs: Record<string, string>, first: string[], last: string[]}} Release
 * @type {Release}
 */
export const release = JSON.parse(document.getElementById("release")?.textContent ?? "");

/** Two sites on one host keep their files apart by this. */
export const TOP = new URL("..", import.meta.url);

/** A file that is stored compressed, as not every host compresses. @param {string} path @param {string} [type] */
export async function unzipped(path, type = "application/json") {
  const reply = await fetch(new URL(path, TOP)).catch(() => null);
  if (!reply?.ok || !reply.body) throw new Unreachable("This browser does not have all of the site yet. Go online, and reload the page.");
  return new Response(reply.body.pipeThrough(new DecompressionStream("gzip")), { headers: { "Content-Type": type } });
}
