// Comforts on the researchers' pages. Every page works without them.

// A click copies an annotator's link: a researcher who opened it would lease items in their name.
addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  event.preventDefault();
  // Browsers offer the clipboard only on https and on this machine.
  if (!navigator.clipboard) return prompt("Copy this:", button.dataset.copy);
  await navigator.clipboard.writeText(button.dataset.copy);
  button.dataset.label ??= button.textContent;
  button.textContent = "Copied";
  setTimeout(() => { button.textContent = button.dataset.label; }, 1500);
});

// An upload takes a while, and a second click would start a second job.
addEventListener("submit", (event) => {
  const { submitter } = event;
  if (!submitter) return;
  const { confirm: question, sending } = submitter.dataset;
  if (submitter.ariaBusy || (question && !confirm(question))) event.preventDefault();
  else if (sending !== undefined) submitter.ariaBusy = "true";
});
addEventListener("pageshow", () => document.querySelector("[aria-busy]")?.removeAttribute("aria-busy"));

// A page that refreshes itself says when it no longer can.
addEventListener("htmx:afterRequest", ({ detail: { xhr } }) => {
  if (xhr.status) document.getElementById("offline").hidden = xhr.status < 500;
});
addEventListener("htmx:sendError", () => { document.getElementById("offline").hidden = false; });
addEventListener("htmx:beforeSwap", ({ detail }) => {
  const isSignedOut = new URL(detail.xhr.responseURL).pathname === "/sign-in/";
  if (!isSignedOut && ![403, 404].includes(detail.xhr.status)) return;
  detail.shouldSwap = false;
  location.reload();
});
