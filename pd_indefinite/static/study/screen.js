// Puts the server's pieces of HTML in their slots, sends the steps' forms, and shows the countdown.
"use strict";

const screens = (() => {
  // Buttons rest this long when a new screen opens, so that a double click can't take it too.
  const REST = 500;

  const byId = (id) => document.getElementById(id);
  const slot = (name) => document.querySelector(`[data-slot="${name}"]`);
  let view = {};
  let deadline = null;
  let shownRefusal;
  let submittedAt = 0;
  let sentMessage = connection.unconfirmed?.answers?.message ?? "";

  const chatField = () => (view.form?.step === "chat" ? byId("message-field") : null);
  const withoutAttempt = (id) => id?.replace(/:\d+$/, "");

  // Text is only written when it changes, as a screen reader would read it out again.
  function show(id, visible, text) {
    const element = byId(id);
    element.hidden = !visible;
    if (visible && text !== undefined && element.textContent !== text) element.textContent = text;
  }

  function fill(name, piece) {
    const element = slot(name);
    if (!element || element.dataset.piece === piece.id) return;
    if (name === "form" && chatField() && withoutAttempt(element.dataset.piece) === withoutAttempt(piece.id)) {
      continueChat(element, piece.id);
      return;
    }
    const wasTyping = element.contains(document.activeElement);
    const open = [...element.querySelectorAll("details[open] > summary")].map((s) => s.textContent);
    element.dataset.piece = piece.id;
    element.innerHTML = piece.html;
    if (name === "page" || name === "form" || name === "click_fields") drafts.restore();
    if (name === "page") {
      scrollTo(0, 0);
      byId("title").focus({ preventScroll: true });
      byId("leave").open = false;
      return;
    }
    for (const summary of element.querySelectorAll("summary")) summary.parentNode.open = open.includes(summary.textContent);
    for (const list of element.querySelectorAll(".lines")) {
      list.scrollTop = list.scrollHeight;
      if (list.scrollTop) list.tabIndex = 0;
    }
    if (wasTyping) (element.querySelector("input[type=text]") ?? byId("title")).focus({ preventScroll: true });
  }

  // The chat's field stays as it is after a message, since the subject may be typing the next.
  function continueChat(element, id) {
    element.dataset.piece = id;
    byId("form").setAttribute("data-form", id);
    showErrors(element, {});
    drafts.save();
  }

  // A chat's field is emptied when its message is sent, and gets it back if that is refused.
  function setChatField(text) {
    chatField().value = text;
    chatField().focus({ preventScroll: true });
    drafts.save();
  }

  function showErrors(within, errors) {
    for (const element of within.querySelectorAll(".error")) {
      const text = errors[element.id.replace(/-error$/, "")];
      element.hidden = text === undefined;
      if (text) element.textContent = text;
    }
    const first = within.querySelector(".error:not([hidden])");
    first?.parentNode.scrollIntoView({ block: "center" });
    first?.parentNode.querySelector("input, textarea")?.focus({ preventScroll: true });
  }

  function showClock() {
    const isRunning = deadline !== null && byId("paused").hidden;
    show("clock", isRunning);
    show("unsent-late", isRunning);
    if (!isRunning) return;
    document.body.classList.add("timed"); // The clock keeps its room, so that no button moves.
    const left = Math.max(0, (deadline - performance.now()) / 1000);
    show("timer", true, byId("timer").dataset.text.replace(/\$\{?number\}?/, Math.ceil(left)));
    const texts = byId("reminder").dataset;
    show("reminder", left <= view.reminder && !connection.unconfirmed, view.phase === "choose" ? texts.choose : texts.other);
    byId("clock").classList.toggle("warning", left <= view.reminder);
  }

  connection.onView((next) => {
    view = next;
    deadline = view.seconds == null ? null : performance.now() + 1000 * view.seconds;
    document.body.dataset.page = view.page;
    document.title = view.title;
    if (!view.history) show("title", true, view.title);
    for (const [name, piece] of Object.entries(view.pieces ?? {})) fill(name, piece);
    if (view.refused && view.refused.id !== shownRefusal) {
      if (chatField() && sentMessage) setChatField(`${sentMessage} ${chatField().value}`.trimStart());
      showErrors(byId("form") ?? slot("click_fields"), view.refused.errors);
    }
    if (!connection.unconfirmed) sentMessage = "";
    shownRefusal = view.refused?.id;
    showClock();
  });

  document.addEventListener("submit", (event) => {
    event.preventDefault();
    if (connection.unconfirmed) return;
    const answers = Object.fromEntries(new FormData(event.target));
    if (event.submitter?.name) answers[event.submitter.name] = event.submitter.value;
    submittedAt = event.timeStamp;
    const form = event.target.getAttribute("data-form"); // A field called "dataset" would hide form.dataset.
    connection.press({ type: "answer", form, id: String(Math.random()), answers });
    if (!chatField()) return;
    sentMessage = answers.message;
    setChatField("");
  });

  // The second click of a double click must not land on the next screen's button.
  document.addEventListener("click", (event) => {
    const isSecond = event.detail > 1 && event.timeStamp - submittedAt < 2 * REST;
    if (isSecond && event.target.closest("button, label")) event.preventDefault();
  }, true);

  // Enter in a field would submit a form that is half filled in. In a chat it sends the message.
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    const isChat = event.target.form?.querySelectorAll("input:not([type=hidden])").length === 1 &&
      event.target.form.querySelector("button[name]");
    const isField = event.target.matches("form input");
    if ((isField && !isChat) || (event.repeat && event.target.matches("button"))) event.preventDefault();
  });

  byId("leave").querySelector("button").addEventListener("click", () => connection.press({ type: "leave" }));
  setInterval(showClock, 250);

  return { REST, byId, slot, show, showErrors };
})();
