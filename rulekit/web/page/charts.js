// Length and fairness as bars, each with its 95% margin.

import { h } from "./dom.js";

/** @typedef {{mean: number | null, low: number | null, high: number | null}} Estimate */
/** @typedef {{label: string, estimate: Estimate, colour: string, isBase: boolean}} Bar */

/** @param {string} title @param {Bar[]} bars @param {boolean} isShare */
function chart(title, bars, isShare) {
  const most = Math.max(...bars.map(({ estimate }) => estimate.high ?? estimate.mean ?? 0)) * 1.04 || 1;
  const along = value => `${(100 * Math.max(0, value)) / most}%`;
  const figure = value => (isShare ? 100 * value : value).toLocaleString("en", { minimumFractionDigits: 1, maximumFractionDigits: 1 });
  const row = (/** @type {Bar} */ { label, estimate, colour, isBase }) => {
    if (estimate.mean === null) return h("tr", {}, h("th", { scope: "row" }, label), h("td.faint", { colspan: 2 }, "No game finished."));
    const { mean: value, low, high } = estimate;
    const hasMargin = low !== null && high !== null;
    return h("tr", { class: isBase ? "base" : "" }, h("th", { scope: "row" }, label),
      h("td.bar", {}, h("div", {}, h("i", { style: `width: ${along(value)}; background: ${colour}` }),
        hasMargin && h("span.margin", { style: `left: ${along(low)}; width: ${along(high - low)}` }))),
      h("td", {}, h("b", {}, figure(value), isShare && "%"), hasMargin && h("span.faint", {}, ` ± ${figure(Math.max(high - value, value - low))}`)));
  };
  return h("table.chart", {}, h("caption", {}, title), h("tbody", {}, bars.map(row)));
}

/** @param {{rows: any[], colours: string[]}} figures The base's row comes first, if there is one. */
export function charts({ rows, colours }) {
  const isBase = at => rows.length > 1 && at === 0;
  const name = at => (isBase(at) ? "Before" : "Now");
  const bars = (key, colour) => rows.map((row, at) => ({ label: rows.length > 1 ? name(at) : "All games", estimate: row[key], colour, isBase: isBase(at) }));
  const wins = (row, seat) => ({ mean: row.wins[seat], low: row.wins_intervals[seat]?.[0], high: row.wins_intervals[seat]?.[1] });
  const seats = colours.flatMap((colour, seat) => rows.map((row, at) =>
    ({ label: `Player ${seat + 1}${rows.length > 1 ? `, ${name(at).toLowerCase()}` : ""}`, estimate: wins(row, seat), colour, isBase: isBase(at) })));
  return h("div.charts", {},
    chart("Turns in a game", bars("turns", "var(--green)"), false),
    chart("Games won or shared", seats, true),
    rows.some(row => row.unfinished) && chart("Games that do not end", bars("unfinished_share", "var(--bad)"), true));
}
