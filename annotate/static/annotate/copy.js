// A researcher who opened an annotator's link would lease items in their name. A click copies it instead.
addEventListener("click", async (event) => {
  const link = event.target.closest("[data-copy]");
  if (!link) return;
  event.preventDefault();
  // Browsers offer the clipboard only on https and on this machine.
  if (!navigator.clipboard) return prompt("Copy this link:", link.href);
  await navigator.clipboard.writeText(link.href);
  link.textContent = "Copied";
  setTimeout(() => { link.textContent = "Link"; }, 1500);
});
