// Keeps the experimenter's monitor current, and sends its buttons' actions.
"use strict";

(() => {
  const controls = document.getElementById("controls");
  const monitor = document.getElementById("monitor");
  let pressing = false;

  async function refresh() {
    const reply = await fetch(controls.dataset.url, { signal: AbortSignal.timeout(10000) }).catch(() => null);
    const html = reply?.ok && !reply.redirected && (await reply.text().catch(() => ""));
    document.getElementById("stale").hidden = Boolean(html);
    if (!html || pressing) return;
    const { action, target } = monitor.contains(document.activeElement) ? document.activeElement.dataset : {};
    monitor.innerHTML = html;
    monitor.querySelector(`[data-action="${action}"][data-target="${target}"]`)?.focus({ preventScroll: true });
  }

  // Replacing a button between press and release would lose the click.
  document.addEventListener("pointerdown", () => (pressing = true));
  for (const name of ["pointerup", "pointercancel"]) document.addEventListener(name, () => (pressing = false));

  controls.addEventListener("submit", (event) => event.preventDefault());
  document.addEventListener("click", async (event) => {
    const { action, target, part = "", confirm: question } = event.target.dataset;
    if (!action || event.detail > 1 || (question && !confirm(question))) return;
    const body = new URLSearchParams([...new FormData(controls), ["action", action], ["target", target], ["part", part]]);
    const reply = await fetch(controls.dataset.url, { method: "POST", body }).catch(() => null);
    const answered = reply && !reply.redirected && reply.status < 500;
    const answer = answered ? await reply.text() : "No answer. Check the table before you try again.";
    document.getElementById("answer").textContent = `${event.target.textContent}: ${answer}`;
    refresh();
  });

  (async function loop() {
    await refresh();
    setTimeout(loop, 2000);
  })();
})();
