// The decision page shows the view that the server sends, and keeps no state of play itself.
"use strict";

(() => {
  // Buttons rest this long when a new step opens, so that a double click can't take it too.
  const REST = 500;

  const byId = (id) => document.getElementById(id);
  const settings = JSON.parse(byId("play").dataset.settings);
  const options = [...document.querySelectorAll("[data-choice]")];
  let view = {};
  let resting = false;
  let restTimer;
  let deadline = null;
  let shownHistory;
  let greeted = false;

  const number = (value) => String(value).replace(".", settings.texts.decimal_mark);
  const step = (of) => [of.supergame, of.round, of.phase].join();

  function say(key, values = {}) {
    const all = { ...settings.values, ...values };
    const fill = (whole, braced, bare) => (whole === "$$" ? "$" : (all[braced ?? bare] ?? whole));
    return settings.texts[key].replace(/\$\$|\$\{(\w+)\}|\$(\w+)/g, fill);
  }

  // Text is only written when it changes, as a screen reader would read it out again.
  function show(id, visible, text) {
    const element = byId(id);
    element.hidden = !visible;
    if (visible && text !== undefined && element.textContent !== text) element.textContent = text;
  }

  function historyTable(rows) {
    const table = byId("history-table").content.firstElementChild.cloneNode(true);
    rows.forEach((row, index) => {
      const line = table.tBodies[0].insertRow();
      const cell = (text, ...marks) => {
        const element = line.insertCell();
        element.textContent = text;
        for (const mark of marks.filter(Boolean)) {
          element.appendChild(document.createElement("small")).textContent = mark;
        }
      };
      cell(index + 1);
      cell(row.own, row.chose && say("mark_changed", { label: row.chose }), row.by && say(`mark_${row.by}`));
      cell(row.other, row.other_by && say(`mark_${row.other_by}`));
      cell(number(row.points), row.unpaid && say("mark_unpaid"));
      cell(number(row.other_points));
    });
    return table;
  }

  function showRecord() {
    show("match-points", true, number(view.points));
    show("total", true, number(view.total));
    show("history-empty", !view.history.length);
    show("history", view.history.length);
    const key = [view.supergame, view.history.length].join();
    if (key === shownHistory) return;
    shownHistory = key;
    byId("history").replaceChildren(historyTable(view.history));
    byId("history").scrollTop = byId("history").scrollHeight;
  }

  function showEarlier(matches) {
    const parts = matches.flatMap((match) => {
      const heading = document.createElement("h2");
      const name = say("match", { number: match.supergame });
      heading.textContent = `${name}. ${say("match_points")}: ${number(match.points)}`;
      return [heading, historyTable(match.history)];
    });
    byId("earlier-list").replaceChildren(...(parts.length ? parts : [say("earlier_empty")]));
  }

  function lastResult() {
    const row = view.history.at(-1);
    if (!row) return "";
    const points = { points: number(row.points), other_points: number(row.other_points) };
    return [
      say("result", { number: view.history.length, own: row.own, other: row.other, ...points }),
      row.by && say(`own_${row.by}`),
      row.chose && say("changed", { label: row.chose }),
      row.other_by && say(`other_${row.other_by}`),
    ].filter(Boolean).join(" ");
  }

  function prompt() {
    if (connection.unconfirmed?.type === "choose") return say("sending");
    switch (view.phase) {
      case "choose": return say("choose");
      case "chosen":
        return view.choice_by === "player" ? say("chosen", { label: view.choice }) : say(`own_${view.choice_by}`);
      case "ended": return say(view.draw.text, view.draw);
      case "waiting": return say("waiting_group");
      default: return say(view.phase);
    }
  }

  function render() {
    const { phase } = view;
    const started = phase !== "lobby";
    const over = phase === "ended" || phase === "waiting";
    const locked = resting || connection.unconfirmed !== null || phase === "chosen";
    byId("play").dataset.phase = phase;
    show("prompt", true, prompt());
    show("options", phase === "choose" || phase === "chosen");
    show("belief-field", view.belief);
    show("guess", phase === "ended" && view.guess);
    show("continue", phase === "ended" && !view.guess);
    show("back", phase === "away");
    show("record", started);
    // Not `disabled`, which would take the keyboard's focus away.
    for (const button of byId("decision").querySelectorAll("button")) {
      button.setAttribute("aria-disabled", locked);
    }
    showTimer();
    if (!started) return;
    Object.assign(byId("play").dataset, { supergame: view.supergame, round: view.round });
    const round = say(settings.knownLength ? "round_of" : "round", { number: view.round });
    show("title", true, `${say("match", { number: view.supergame })} · ${round}`);
    const notice = view.history.length ? "" : say(view.partner.notice);
    const partner = `${notice} ${view.partner.who}`.trim();
    show("partner", partner, partner);
    byId("partner").classList.toggle("notice", Boolean(notice));
    show("stand-in", view.partner.stand_in && phase !== "away");
    show("result", true, lastResult());
    show("draw", view.draw && !(over && phase === "ended"), view.draw && say(view.draw.text, view.draw));
    showRecord();
  }

  function showTimer() {
    const left = deadline === null ? null : Math.max(0, (deadline - performance.now()) / 1000);
    show("timer", left !== null, say("seconds_left", { number: Math.ceil(left) }));
    show("reminder", left !== null && left <= settings.reminder);
  }

  connection.onView = (next) => {
    const before = view;
    const hadFocus = byId("decision").contains(document.activeElement) && document.activeElement;
    view = next;
    deadline = view.seconds == null ? null : performance.now() + 1000 * view.seconds;
    if (step(view) !== step(before)) {
      connection.unconfirmed = null;
      byId("belief").value = "";
      show("belief-error", false);
      resting = true;
      clearTimeout(restTimer);
      restTimer = setTimeout(() => { resting = false; render(); }, REST);
    }
    render();
    if (hadFocus && !hadFocus.offsetParent) byId("title").focus({ preventScroll: true });
    if (view.earlier) showEarlier(view.earlier);
    else if (view.supergame !== before.supergame) askEarlier();
    // Whoever has just opened the page is evidently back.
    if (!greeted && view.phase === "away") connection.send({ type: "back" });
    greeted = true;
  };

  function onPress(button, message) {
    button.addEventListener("click", (event) => {
      if (event.detail > 1 && event.timeStamp - pressedAt < 2 * REST) return;
      if (button.getAttribute("aria-disabled") === "true") return;
      const content = message();
      if (!content) return;
      pressedAt = event.timeStamp;
      connection.unconfirmed = { ...content, supergame: view.supergame, round: view.round };
      connection.send(connection.unconfirmed);
      render();
    });
    button.addEventListener("keydown", (event) => event.repeat && event.key !== "Tab" && event.preventDefault());
  }
  let pressedAt = 0;

  for (const button of options) {
    onPress(button, () => {
      const belief = byId("belief");
      const missing = view.belief && !belief.checkValidity();
      show("belief-error", missing);
      if (missing) return belief.focus();
      return { type: "choose", choice: button.dataset.choice, belief: view.belief ? belief.valueAsNumber : null };
    });
  }
  for (const button of document.querySelectorAll("[data-guess]")) {
    onPress(button, () => ({ type: "continue", guess: button.dataset.guess === "true" }));
  }
  onPress(byId("continue"), () => ({ type: "continue" }));
  onPress(byId("back"), () => ({ type: "back" }));

  function askEarlier() {
    if (byId("earlier").open) connection.send({ type: "earlier" });
  }
  byId("earlier").addEventListener("toggle", askEarlier);
  setInterval(showTimer, 250);
})();
