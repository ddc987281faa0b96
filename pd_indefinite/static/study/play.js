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

  const number = (value) => calculator.written(value, settings.decimals, settings.texts.decimal_mark);
  const each = (value) => [value ?? []].flat(); // With several other players, a view has lists.
  const parted = (items) => items.join(items.some((item) => item.includes(",")) ? "; " : ", ");
  const matchName = (of) => say("match", { number: of.match ?? of.supergame });

  function say(key, values = {}) {
    const all = { ...settings.values, ...values };
    const fill = (whole, braced, bare) => (whole === "$$" ? "$" : (all[braced ?? bare] ?? whole));
    return settings.texts[key].replace(/\$\$|\$\{(\w+)\}|\$(\w+)/g, fill);
  }

  // The others' actions or points in a sentence, each with its player where roles differ.
  function listed(items) {
    if (items.length === 1) return items[0];
    const roleAt = (index) => index + (index + 1 < view.role ? 1 : 2);
    const named = view.role ? items.map((value, index) => say("of_role", { value, role: roleAt(index) })) : items;
    return say("list_and", { first: parted(named.slice(0, -1)), second: named.at(-1) });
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
      const marks = each(row.other_by).map((by) => by && say(`mark_${by}`));
      if (!Array.isArray(row.other)) cell(row.other, ...marks);
      else cell(parted(row.other.map((label, at) => (marks[at] ? `${label} (${marks[at]})` : label))));
      cell(number(row.points), row.unpaid && say("mark_unpaid"));
      if ("other_points" in row) cell(parted(each(row.other_points).map(number)));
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
      const name = [matchName(match), match.role && say("role_name", match)].filter(Boolean).join(" · ");
      heading.textContent = `${name}. ${say("match_points")}: ${number(match.points)}`;
      return [heading, historyTable(match.history)];
    });
    byId("earlier-list").replaceChildren(...(parts.length ? parts : [say("earlier_empty")]));
  }

  // "You get" is said only of points that are known to count.
  function resultOf(row) {
    const values = { number: view.history.length, own: row.own, other: listed(each(row.other)), points: number(row.points) };
    const isOver = view.draw?.text === "block_end";
    const isOpen = settings.termination === "block" && !isOver && view.draw.text !== "block_continue";
    let points;
    if (row.unpaid) points = "points_unpaid";
    else if (settings.practice) points = "points_practice";
    else if (isOpen) points = "points_if";
    else return say("result", { ...values, other_points: row.other_points === undefined ? "" : listed(each(row.other_points).map(number)) });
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
      ...new Set(each(row.other_by).map((by) => by && say(`other_${by}`))),
    ].filter(Boolean).join(" ");
  }

  function prompt() {
    if (connection.unconfirmed?.type === "choose") return say("sending");
    switch (view.phase) {
      case "chosen":
        return view.choice_by === "player" ? say("chosen", { label: view.choice }) : say(`own_${view.choice_by}`);
      case "ended": return say(view.draw.text, view.draw);
      case "waiting": return say("waiting_group");
      case "held": return say(view.held_for ? `held_for_${view.held_for}` : "held");
      case "step": return "";
      default: return say(view.phase);
    }
  }

  function render() {
    if (!frame?.isConnected) return;
    const { phase } = view;
    const isBetween = phase === "chosen" || Boolean(view.held_for); // The controls keep their place.
    const locked = resting || connection.unconfirmed !== null || isBetween;
    frame.dataset.phase = phase;
    const isCalled = phase === "lobby" && view.form;
    show("prompt", phase !== "step" && !isCalled, prompt());
    show("options", phase === "choose" || isBetween);
    show("continue", phase === "ended" && !slot("click_fields").querySelector("button"));
    show("back", phase === "away");
    show("record", phase !== "lobby");
    // Not `disabled`, which would take the keyboard's focus away.
    for (const button of byId("decision").querySelectorAll("button:not(form button)")) {
      button.setAttribute("aria-disabled", locked);
    }
    for (const field of byId("options").querySelectorAll("input")) field.readOnly = isBetween;
    for (const element of frame.querySelectorAll("[data-role]")) element.hidden = element.dataset.role !== String(view.role);
    if (phase === "lobby") return;
    Object.assign(frame.dataset, { supergame: view.supergame, round: view.round });
    const round = say(settings.termination === "fixed" ? "round_of" : "round", { number: view.round });
    const title = [settings.hasParts && say("part_name"), matchName(view), round];
    show("title", true, title.filter(Boolean).join(" · "));
    const notice = view.history.length ? "" : say(view.partner.notice);
    const isDrawn = settings.rematches && view.history.length && ["choose", "chosen"].includes(phase);
    const role = view.role && say("your_role", view);
    const partner = [notice, isDrawn && say("drawn_again"), view.partner.who, role].filter(Boolean).join(" ");
    show("partner", partner, partner);
    byId("partner").classList.toggle("notice", Boolean(notice));
    show("stand-in", view.partner.stand_in && phase !== "away");
    const hasMoves = view.moves?.length;
    show("moves", hasMoves, hasMoves && say("earlier_move", { label: listed(view.moves) }));
    show("worth", view.worth && !["ended", "waiting"].includes(phase), say("round_weight", { share: view.worth }));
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
    for (const field of slot("click_fields").querySelectorAll("input, textarea")) {
      answers[field.name] ??= "";
      if (field.type !== "radio" || field.checked) answers[field.name] = field.value;
    }
    if (button.name) answers[button.name] = button.value;
    return answers;
  }

  // The label in a field or a menu, or null once the subject has been told what is wrong with it.
  function entered(field) {
    const text = field.value.trim();
    const isNumber = /^\d+$/.test(text) && Number(text) <= Number(field.dataset.most);
    const label = field.matches("select") ? text : isNumber && String(Number(text));
    showErrors(field.parentNode, label ? {} : { [field.id]: "" });
    return label || null;
  }

  function onKey(event) {
    if (event.repeat && event.key === " " && event.target.matches("button")) event.preventDefault();
    if (event.key === "Enter" && !event.repeat && event.target.matches(".entry input")) {
      event.target.nextElementSibling.click();
    }
  }

  function onClick(event) {
    const button = event.target.closest("button");
    if (!button || button.form || event.defaultPrevented) return;
    if (event.detail > 1 && event.timeStamp - pressedAt < 2 * REST) return;
    if (button.getAttribute("aria-disabled") === "true") return;
    const choice = button.dataset.entry ? entered(byId(button.dataset.entry)) : button.dataset.choice;
    if (choice === null) return;
    const answers = { ...answersWith(button), "click-id": String(Math.random()) };
    showErrors(slot("click_fields"), {});
    const type = { choose: "choose", ended: "continue", away: "back" }[view.phase];
    pressedAt = event.timeStamp;
    connection.press({ ...answers, type, choice, supergame: view.supergame, round: view.round });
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
    byId("decision").addEventListener("keydown", onKey);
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
    // A choice that stayed in the field would be the next round's default.
    if (view.round !== before.round || view.supergame !== before.supergame || view.phase === "ended") {
      for (const field of byId("options").querySelectorAll("input, select")) field.value = "";
      showErrors(byId("options"), {});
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
