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

// Copy gives the commands alone: no prompt, no sample output, and no comment, which not every shell skips.
for (const block of document.querySelectorAll(".language-console, .language-sh")) {
  const code = block.querySelector("code").cloneNode(true);
  code.querySelectorAll(".c1").forEach(comment => comment.remove());
  const prompt = block.matches(".language-console") ? "$ " : "";
  const typed = code.textContent.split("\n").filter(line => line.startsWith(prompt));
  const commands = typed.map(line => line.slice(prompt.length).trim()).filter(Boolean);
  if (commands.length) block.dataset.copy = commands.join("\n");
}
