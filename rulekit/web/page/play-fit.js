// Makes the whole table show at once, and says so where something cannot.

const SIZES = [1.7, 1.45, 1.25, 1.1, 1, 0.9, 0.8, 0.72, 0.64, 0.56];

/** The largest cards that fit, as far as they stay readable. In mid-move the table does not grow.
 * @param {HTMLElement} felt @param {boolean} mayGrow */
export function fitTable(felt, mayGrow) {
  const [table, largest] = [/** @type {HTMLElement} */ (felt.firstElementChild), mayGrow ? Infinity : Number(felt.style.getPropertyValue("--fit") || Infinity)];
  const fits = SIZES.filter(size => size <= largest).some(size => {
    felt.style.setProperty("--fit", String(size));
    felt.classList.toggle("tight", size < 0.9);
    return table.offsetHeight <= felt.clientHeight + 1 && table.offsetWidth <= felt.clientWidth + 1;
  });
  if (!fits && mayGrow) (felt.querySelector(".offered") ?? felt.querySelector(".own, .central"))?.scrollIntoView({ block: "nearest" });
  felt.onscroll = () => signMore(felt, table.offsetHeight);
  signMore(felt, table.offsetHeight);
}

/** Where the buttons need more than one row, those whose options lie on the table make way. @param {HTMLElement} prompt */
export function fitOptions(prompt) {
  prompt.classList.remove("crowded");
  const actions = prompt.querySelector(".actions");
  if (!(actions instanceof HTMLElement)) return;
  const rows = new Set([...actions.querySelectorAll("button")].map(button => button.offsetTop));
  prompt.classList.toggle("crowded", rows.size > 1 && !actions.querySelector(".long-list"));
  actions.onscroll = () => signMore(actions, actions.scrollHeight);
  signMore(actions, actions.scrollHeight);
}

/** @param {HTMLElement} element @param {number} height */
function signMore(element, height) {
  element.classList.toggle("has-more", element.scrollTop + element.clientHeight < height - 8);
}
