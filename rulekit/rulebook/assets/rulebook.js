for (const button of document.querySelectorAll("[data-print]")) {
  button.addEventListener("click", () => {
    document.body.dataset.printing = button.dataset.print;
    print();
  });
}
addEventListener("afterprint", () => delete document.body.dataset.printing);

// The theme opens every fold for printing, so those that the reader opened are marked.
for (const fold of document.querySelectorAll(".rk-example, .rk-more")) {
  fold.firstElementChild.addEventListener("click", () => fold.classList.toggle("rk-shown", !fold.open));
}
