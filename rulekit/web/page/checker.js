// Checks the rules unasked, the quickest questions first. An edit cancels whatever is under way.

import { counted, messageOf } from "./dom.js";
import { Latest, pause } from "./server.js";

const PAUSE_IN_TYPING = 80;
const PAUSE_BEFORE_PLAYING = 100;
const HEAD_START_OF_VERDICT = 500;

/** A game that breaks a law outweighs a proof of it, whichever search found it. */
function withProof(verdict, proof) {
  const failures = [...verdict.failures, ...proof.failures.filter(found => !verdict.failures.some(known => known.law === found.law))];
  const statuses = verdict.statuses.map(law => {
    const { verdict: found, reason } = proof.laws.find(each => each.law === law.name);
    if (law.status === "broken" || law.status === "waived") return law;
    return { ...law, status: found === "open" ? law.status : found, how: reason };
  });
  return { ...verdict, statuses, failures, ok: failures.length === 0, proof };
}

/** Sends "update" whenever it knows more. All that it holds is about the text as it is now. */
export class Checker extends EventTarget {
  #run = new Latest();
  #measuring = new Latest();
  #isWanted = false;
  /** @type {any} */ mistakes = null;
  /** @type {any} */ verdict = null;
  /** The sentences of laws that are known to be broken before there is a verdict. @type {string[]} */
  breaches = [];
  /** The causes and repairs of broken laws, by law. They come after the verdict. @type {Record<string, any>} */
  diagnoses = {};
  #hasRepairs = false;
  /** The lines behind each changed example, by its title. They too come after the verdict. @type {Record<string, any> | null} */
  causes = null;
  /** @type {any} */ figures = null;
  /** @type {number | null} */ players = null;
  /** What is under way, in words. */
  stage = "";
  error = "";

  /** @param {import("./rulefile.js").RuleFile} file */
  constructor(file) {
    super();
    this.file = file;
    file.addEventListener("change", event => this.restart(/** @type {CustomEvent} */ (event).detail === "typed" ? PAUSE_IN_TYPING : 0));
  }

  /** Games are played only for a screen that shows them. @param {boolean} isWanted */
  want(isWanted) {
    const [starts, stops] = [isWanted && !this.#isWanted, !isWanted && this.#isWanted];
    this.#isWanted = isWanted;
    if (starts || stops || !this.mistakes) this.#check(0);
  }

  restart(delay = 0) {
    this.mistakes = this.verdict = this.causes = this.figures = null;
    this.breaches = [];
    [this.diagnoses, this.#hasRepairs] = [{}, false];
    this.#check(delay);
  }

  stop() {
    this.#run.next();
    this.#measuring.next();
  }

  /** @param {number} players */
  measureFor(players) {
    this.players = players;
    this.#learn({ figures: null });
    this.#measure();
  }

  /** @param {Partial<Checker>} news */
  #learn(news) {
    Object.assign(this, news);
    this.dispatchEvent(new Event("update"));
  }

  /** @param {number} delay */
  async #check(delay) {
    this.#measuring.next();
    const [signal, file] = [this.#run.next(), this.file];
    try {
      this.#learn({ stage: "Checking", error: "" });
      await pause(delay, signal);
      this.#learn({ mistakes: this.mistakes ?? await file.ask("mistakes", {}, signal) });
      if (this.mistakes.loads && this.#isWanted) {
        await pause(delay && PAUSE_BEFORE_PLAYING, signal);
        this.#askForBreaches(signal).catch(() => {});
        this.#learn({ verdict: this.verdict ?? await file.ask("conform", { deep: false }, signal), stage: "Searching deeper" });
        const measured = this.figures ?? this.#measure();
        if (!this.causes && this.verdict.changes.some(found => !found.accepted)) {
          this.#learn(await file.ask("causes_of_changes", {}, signal));
        }
        if (!this.verdict.deep) {
          await this.#diagnose(false, "Looking for the cause", signal);
          this.#learn({ stage: "Searching deeper" });
          this.#learn({ verdict: await file.ask("conform", { deep: true }, signal) });
        }
        if (!this.#hasRepairs) await this.#diagnose(true, "Looking for a repair", signal);
        this.#learn({ stage: "Measuring" });
        await measured;
        signal.throwIfAborted();
        if (!this.verdict.proof) {
          this.#learn({ stage: "Looking for proof" });
          const proof = await file.ask("prove", { diagnosed: Object.keys(this.diagnoses) }, signal);
          this.#learn({ verdict: withProof(this.verdict, proof), diagnoses: { ...proof.diagnoses, ...this.diagnoses } });
        }
      }
      signal.throwIfAborted();
      this.#learn({ stage: "" });
    } catch (error) {
      if (!signal.aborted) this.#learn({ stage: "", error: messageOf(error) });
    }
  }

  /** @param {boolean} deep @param {string} stage @param {AbortSignal} signal */
  async #diagnose(deep, stage, signal) {
    if (this.verdict.failures.every(found => found.kind === "example")) return;
    this.#learn({ stage });
    const { diagnoses } = await this.file.ask("diagnose", { deep }, signal);
    this.#hasRepairs = deep;
    this.#learn({ diagnoses: { ...this.diagnoses, ...diagnoses } });
  }

  /** A verdict that fails takes longer, as its game is shrunk. @param {AbortSignal} signal */
  async #askForBreaches(signal) {
    await pause(HEAD_START_OF_VERDICT, signal);
    if (!this.verdict) this.#learn({ breaches: (await this.file.ask("first_breach", {}, signal)).broken });
  }

  async #measure() {
    const signal = this.#measuring.next();
    const figures = await this.file.ask("compare", { players: this.players }, signal).catch(error => ({ error: messageOf(error) }));
    if (!signal.aborted) this.#learn({ figures });
  }

  /** The verdict in a few words. @returns {{tone: "good" | "bad" | "warn" | "busy" | "plain", text: string}} */
  get summary() {
    const { mistakes, verdict } = this;
    if (mistakes && !mistakes.loads) {
      return { tone: "bad", text: counted(mistakes.problems.filter(found => found.severity === "error").length, "mistake") };
    }
    if (!verdict && this.breaches.length) return { tone: "bad", text: `${counted(this.breaches.length, "law")} broken` };
    if (!verdict && this.error) return { tone: "warn", text: "Not checked" };
    if (!verdict) return this.stage ? { tone: "busy", text: "Checking…" } : { tone: "plain", text: "No mistakes" };
    const broken = verdict.statuses.filter(law => law.status === "broken").length;
    if (broken) return { tone: "bad", text: `${counted(broken, "law")} broken` };
    if (!verdict.ok) return { tone: "bad", text: `${counted(verdict.failures.length, "example")} wrong` };
    const [unmet, untried] = ["not met", "untried"].map(status => verdict.statuses.filter(law => law.status === status).length);
    const warnings = mistakes.problems.filter(found => found.severity === "warning").length;
    const soFar = verdict.deep ? "" : " so far";
    if (unmet) return { tone: "warn", text: `${counted(unmet, "law")} not met${soFar}` };
    if (verdict.to_look_at) return { tone: "warn", text: `${counted(verdict.to_look_at, "change")} to look at` };
    if (untried) return { tone: "warn", text: `${counted(untried, "law")} never came up${soFar}` };
    if (this.error) return { tone: "warn", text: "Not fully checked" };
    if (warnings) return { tone: "warn", text: `Passed, with ${counted(warnings, "warning")}` };
    if (!verdict.deep) return { tone: this.stage ? "busy" : "plain", text: "Passed so far" };
    return { tone: "good", text: "Passed" };
  }

  /** The first law that no game was seen to keep, in words. @returns {string | undefined} */
  get doubt() {
    const first = status => this.verdict?.statuses.find(law => law.status === status)?.sentence;
    return first("not met") ? `No game met this: ${first("not met")}` : first("untried") && `Never came up: ${first("untried")}`;
  }
}
