// Stands in for the workbench's server. The page runs this before app.js.

import { host } from "../server.js";
import { commit, knownAnswer, rememberAnswer, snapshot } from "./files.js";
import { keepFirst, keepRest } from "./offline.js";
import { askToLast, panel } from "./panel.js";
import { inPython, prepare } from "./pool.js";
import { TOP, release, unzipped } from "./release.js";

/** The answers to these depend on nothing but the release and the files. The page asks for them all the time. */
const ABOUT_FILES = ["folder", "replays", "shelf", "deleted", "read"];
const SECONDS_BEFORE_PYTHON = 1;

/** @param {object} request */
const keyOf = request => JSON.stringify(Object.entries(request).toSorted(([one], [other]) => (one < other ? -1 : 1)));

/** @type {Map<string, any> | undefined} */
let published;

/** What `rulekit publish` has answered already, for the shipped games and with no files. @param {any} request */
async function publishedAnswer(request) {
  if (request.ask === "rulebook" && Object.hasOwn(release.rulebooks, request.game)) return (await unzipped(release.rulebooks[request.game])).json();
  published ??= new Map((await (await unzipped(release.answers)).json()).map(([asked, answer]) => [keyOf(asked), answer]));
  return structuredClone(published.get(keyOf(request)));
}

/** If another tab has written one of the same files meanwhile, it comes first, and the request is answered anew.
 * @param {any} request @param {AbortSignal} [signal] @returns {Promise<any>} */
async function respond(request, signal) {
  const { files, revision } = await snapshot();
  const [key, isAboutFiles] = [keyOf(request), ABOUT_FILES.includes(request.ask)];
  const version = `${release.packs.rulekit} ${revision}`;
  const known = isAboutFiles && revision ? await knownAnswer(key, version) : await publishedAnswer(request).catch(() => {});
  if (known) return known;
  const { answer, changes } = await inPython(request, files, signal);
  signal?.throwIfAborted();
  if (isAboutFiles && !answer.error) await rememberAnswer(key, version, answer);
  // So that the next visit has its shelf with no Python.
  if (request.ask === "folder") for (const next of [{ ask: "shelf", files: answer.files }, { ask: "replays" }, { ask: "deleted" }]) respond(next).catch(() => {});
  if (request.ask === "conform") keepRest();
  if (!changes.size) return answer;
  const outcome = await commit(files, changes);
  if (!outcome) return respond(request, signal);
  askToLast();
  return outcome.error ? outcome : { ...answer, ...outcome };
}

host.place = () => "in this browser";
host.site = TOP.href;
host.shelfEnd = panel;
host.send = async (name, request, signal) => {
  const answer = await respond(JSON.parse(JSON.stringify({ ...request, ask: name })), signal);
  return name === "folder" ? { ...answer, id: TOP.pathname } : answer;
};
setTimeout(() => prepare().finally(keepFirst), SECONDS_BEFORE_PYTHON * 1000);
