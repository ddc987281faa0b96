// The decision page shows the view that the server sends, and keeps no state of play itself.
"use strict";

(() => {
  const SLOW_AFTER = 5000;

  const { REST, byId, slot, show, showErrors } = screens;
  let frame = null;
  let settings;
  let view = {};
  let resting = false;
  let restTimer;
  let slowTimer;
  let pressedAt = 0;
  let shownHistory;
  let greeted = false;

  const number = (value) => String(value).replace(".", settings.texts.decimal_mark);
  const matchName = (of) => say("match", { number: of.match ?? of.supergame });

  function say(key, values = {}) {
    const all = { ...settings.values, ...values };
    const fill = (whole, braced, bare) => (whole === "$$" ? "$" : (all[braced ?? bare] ?? whole));
    return settings.texts[key].replace(/\$\$|\$\{(\w+)\}|\$(\w+)/g, fill);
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
      cell(
        row.own,
        row.chose && say("mark_changed", { label: row.chose }),
        row.seen_as && say("mark_seen_as", { label: row.seen_as }),
        row.by && say(`mark_${row.by}`),
      );
      cell(row.other, row.other_by && say(`mark_${row.other_by}`));
      cell(number(row.points), row.unpaid && say("mark_unpaid"));
      if ("other_points" in row) cell(number(row.other_points));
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
      heading.textContent = `${matchName(match)}. ${say("match_points")}: ${number(match.points)}`;
      return [heading, historyTable(match.history)];
    });
    byId("earlier-list").replaceChildren(...(parts.length ? parts : [say("earlier_empty")]));
  }

  // "You get" is said only of points that are known to count.
  function resultOf(row) {
    const values = { number: view.history.length, own: row.own, other: row.other, points: number(row.points) };
    const isOver = view.draw?.text === "block_end";
    const isOpen = settings.termination === "block" && !isOver && view.draw.text !== "block_continue";
    let points;
    if (row.unpaid) points = "points_unpaid";
    else if (settings.practice) points = "points_practice";
    else if (isOpen) points = "points_if";
    else return say("result", { ...values, other_points: number(row.other_points) });
    return `${say("outcome", values)} ${say(points, values)}`;
  }

  function lastResult() {
    const row = view.history.at(-1);
    if (!row) return "";
    return [
      resultOf(row),
      row.seen_as && say("seen_as", { label: row.seen_as }),
      row.by && say(`own_${row.by}`),
      row.chose && say("changed", { label: row.chose }),
      row.other_by && say(`other_${row.other_by}`),
    ].filter(Boolean).join(" ");
  }

  function prompt() {
    if (connection.unconfirmed?.type === "choose") return say("sending");
    switch (view.phase) {
      case "chosen":
        return view.choice_by === "player" ? say("chosen", { label: view.choice }) : say(`own_${view.choice_by}`);
      case "ended": return say(view.draw.text, view.draw);
      case "waiting": return say("waiting_group");
      case "step": return "";
      default: return say(view.phase);
    }
  }

  function render() {
    if (!frame?.isConnected) return;
    const { phase } = view;
    const locked = resting || connection.unconfirmed !== null || phase === "chosen";
    frame.dataset.phase = phase;
    const isCalled = phase === "lobby" && view.form;
    show("prompt", phase !== "step" && !isCalled, prompt());
    show("options", phase === "choose" || phase === "chosen");
    show("continue", phase === "ended" && !slot("rider").querySelector("button"));
    show("back", phase === "away");
    show("record", phase !== "lobby");
    // Not `disabled`, which would take the keyboard's focus away.
    for (const button of byId("decision").querySelectorAll("button:not(form button)")) {
      button.setAttribute("aria-disabled", locked);
    }
    if (phase === "lobby") return;
    Object.assign(frame.dataset, { supergame: view.supergame, round: view.round });
    const round = say(settings.termination === "fixed" ? "round_of" : "round", { number: view.round });
    const title = [settings.hasParts && say("part_name"), matchName(view), round];
    show("title", true, title.filter(Boolean).join(" · "));
    const notice = view.history.length ? "" : say(view.partner.notice);
    const partner = `${notice} ${view.partner.who}`.trim();
    show("partner", partner, partner);
    byId("partner").classList.toggle("notice", Boolean(notice));
    show("stand-in", view.partner.stand_in && phase !== "away");
    show("result", true, lastResult());
    show("draw", view.draw && phase !== "ended", view.draw && say(view.draw.text, view.draw));
    showRecord();
  }

  // What the subject has to use now. A step's form is read from the top, but a chat's is not.
  function controls() {
    if (view.phase === "step") return view.form.step === "chat" ? byId("form") : null;
    if (view.phase === "lobby") return byId("form");
    return ["choose", "ended", "away"].includes(view.phase) ? byId("decision") : null;
  }

  // Notices and messages push the controls down, and on a small screen out of view.
  function bringIntoView(before) {
    if (view.supergame !== before.supergame) scrollTo(0, 0);
    const isNew = connection.position(view) !== connection.position(before);
    if (isNew || view.pieces?.panel || view.pieces?.aside || view.partner?.stand_in !== before.partner?.stand_in) {
      controls()?.scrollIntoView({ block: "nearest" });
    }
  }

  // What is typed or picked for the questions that go with a click. The server reads and checks it.
  function answersWith(button) {
    const answers = {};
    for (const field of slot("rider").querySelectorAll("input, textarea")) {
      answers[field.name] ??= "";
      if (field.type !== "radio" || field.checked) answers[field.name] = field.value;
    }
    if (button.name) answers[button.name] = button.value;
    return answers;
  }

  function onClick(event) {
    const button = event.target.closest("button");
    if (!button || button.form || event.defaultPrevented) return;
    if (event.detail > 1 && event.timeStamp - pressedAt < 2 * REST) return;
    if (button.getAttribute("aria-disabled") === "true") return;
    const answers = { ...answersWith(button), "click-id": String(Math.random()) };
    showErrors(slot("rider"), {});
    const type = { choose: "choose", ended: "continue", away: "back" }[view.phase];
    pressedAt = event.timeStamp;
    connection.press({ ...answers, type, choice: button.dataset.choice, supergame: view.supergame, round: view.round });
    render();
  }

  function askEarlier() {
    if (byId("earlier").open) connection.send({ type: "earlier" });
  }

  // Each part brings its own frame.
  function mount() {
    frame = byId("play");
    settings = JSON.parse(frame.dataset.settings);
    shownHistory = undefined;
    byId("decision").addEventListener("click", onClick);
    byId("decision").addEventListener("keydown", (event) => {
      if (event.repeat && event.key === " " && event.target.matches("button")) event.preventDefault();
    });
    byId("earlier").addEventListener("toggle", askEarlier);
  }

  connection.onView((next) => {
    const before = view;
    view = next;
    if (view.page !== "play") return;
    if (frame !== byId("play")) mount();
    const hadFocus = byId("decision").contains(document.activeElement) && document.activeElement;
    if (connection.position(view) !== connection.position(before)) {
      resting = true;
      clearTimeout(restTimer);
      restTimer = setTimeout(() => { resting = false; render(); }, REST);
      show("slow", false);
      clearTimeout(slowTimer);
      slowTimer = setTimeout(() => frame.isConnected && show("slow", view.awaits_bot), SLOW_AFTER);
    }
    render();
    bringIntoView(before);
    if (hadFocus && !hadFocus.offsetParent) byId("title").focus({ preventScroll: true });
    if (view.earlier) showEarlier(view.earlier);
    else if (view.supergame !== before.supergame) askEarlier();
    // Whoever has just opened the page is evidently back.
    if (!greeted && view.phase === "away") connection.send({ type: "back" });
    greeted = true;
  });
})();
