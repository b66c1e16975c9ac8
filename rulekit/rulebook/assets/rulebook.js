for (const button of document.querySelectorAll("[data-print]")) {
  button.addEventListener("click", () => {
    document.body.dataset.printing = button.dataset.print;
    print();
  });
}
addEventListener("afterprint", () => delete document.body.dataset.printing);
