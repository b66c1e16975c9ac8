// Cards and pieces travel from where they lay to where they lie. It goes by the pictures alone, so it can give nothing away.

const MOTION = { duration: 300, easing: "ease-out" };

/** Each pile and each space that holds something, with how much, and where its pictures are. @param {Element} table */
function placesOn(table) {
  return new Map([...table.querySelectorAll("[data-place]")].map(place => [place.getAttribute("data-place"), {
    size: Number(place.getAttribute("data-size")),
    box: (place.clientWidth ? place : place.parentElement ?? place).getBoundingClientRect(),
    isSpace: place.matches(".lying"),
    pieces: [...place.querySelectorAll("img")].filter(element => element.clientWidth).map(element => ({ element, face: element.src, box: element.getBoundingClientRect() })),
  }]));
}

/** @param {Element} table @param {() => void} redraw @param {number | null} mover The seat from which a new piece comes. */
export function travelling(table, redraw, mover) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches || !table.clientWidth) return redraw();
  const before = placesOn(table);
  redraw();
  const after = placesOn(table);
  const sources = [...before].filter(([name, { size }]) => size > (after.get(name)?.size ?? 0)).map(([, place]) => place);
  const hand = table.querySelector(`[data-seat="${mover}"] h4`)?.getBoundingClientRect();
  const take = (pieces, face) => pieces.some(found => found.face === face) && pieces.splice(pieces.findIndex(found => found.face === face), 1)[0].box;
  const moves = [...after].flatMap(([name, { size, isSpace, pieces }]) => {
    const old = before.get(name);
    const hasGrown = size > (old?.size ?? 0);
    // The top of a stack that has grown is new, even if it looks the same.
    return pieces.map(piece => ({ ...piece, hasGrown, isSpace, from: !(hasGrown && pieces.length === 1) && take(old?.pieces ?? [], piece.face) }));
  });
  for (const { element, face, box, hasGrown, isSpace, from: stayed } of moves) {
    const from = stayed || (hasGrown && (sources.reduce((found, { pieces }) => found || take(pieces, face), false) || sources[0]?.box || (isSpace && hand)));
    if (!from) continue;
    const [across, down] = [from.x + from.width / 2 - box.x - box.width / 2, from.y + from.height / 2 - box.y - box.height / 2];
    if (Math.hypot(across, down) < 2) continue;
    element.closest(".fresh")?.classList.remove("fresh");
    element.animate({ transform: [`translate(${across}px, ${down}px)`, "none"] }, MOTION);
  }
}
