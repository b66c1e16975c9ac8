// All that the page sends anywhere. Its own address holds the token, so these paths are relative.

export class Unreachable extends Error {}

/** What the page runs on. A published site puts in its own. */
export const host = {
  /** @param {string} name @param {object} request @param {AbortSignal} [signal] @returns {Promise<any>} */
  async send(name, request, signal) {
    try {
      const reply = await fetch(name, { method: "POST", body: JSON.stringify(request), signal });
      return await reply.json();
    } catch {
      throw new Unreachable("The workbench has stopped. Start `rulekit workbench` again, and open the address that it prints.");
    }
  },
  /** Where the user's files are. @param {{name: string}} folder */
  place: folder => `in the folder ${folder.name}`,
  /** The address at which others can open this page, if they can. @type {string | null} */
  site: null,
  /** What it adds to the shelf. @returns {any} */
  shelfEnd: () => null,
};

/** One of the handlers in api.py. Throws what that calls an `error`. To abort a request stops its work.
 * @param {string} name @param {object} request @param {AbortSignal} [signal] @returns {Promise<any>} */
export async function ask(name, request = {}, signal = undefined) {
  const answer = await host.send(name, request, signal).finally(() => signal?.throwIfAborted());
  if (answer.error) throw new Error(answer.error);
  return answer;
}

/** @param {number} milliseconds @param {AbortSignal} signal */
export async function pause(milliseconds, signal) {
  await new Promise(resolve => setTimeout(resolve, milliseconds));
  signal.throwIfAborted();
}

/** Gives a new signal each time, and aborts the one before. */
export class Latest {
  #controller = new AbortController();

  next() {
    this.#controller.abort();
    this.#controller = new AbortController();
    return this.#controller.signal;
  }
}
