// All that the page sends anywhere. Its own address holds the token, so these paths are relative.

export class Unreachable extends Error {}

/** One of the handlers in api.py. Throws what that calls an `error`. To abort a request stops its work.
 * @param {string} name @param {object} request @param {AbortSignal} [signal] @returns {Promise<any>} */
export async function ask(name, request = {}, signal = undefined) {
  let answer;
  try {
    const reply = await fetch(name, { method: "POST", body: JSON.stringify(request), signal });
    answer = await reply.json();
    signal?.throwIfAborted();
  } catch {
    signal?.throwIfAborted();
    throw new Unreachable("The workbench has stopped. Start `rulekit workbench` again, and open the address that it prints.");
  }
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
