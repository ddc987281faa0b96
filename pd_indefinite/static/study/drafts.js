// Keeps what a subject has typed or picked but not sent, so that a reload doesn't wipe it.
// A draft stays in this tab, and only until the next form is filled in or the study ends.
"use strict";

const drafts = (() => {
  const KEY = `${document.body.dataset.socket}:draft`;
  const FIELDS = "input:not([type=hidden]), textarea";

  // The open form, or else the questions that go with a click.
  const open = () => document.getElementById("form") ?? document.querySelector('[data-slot="click_fields"]');
  const idOf = (element) => element.getAttribute("data-form") ?? element.getAttribute("data-piece");

  // A browser may refuse its storage.
  function inStorage(action) {
    try {
      return action(sessionStorage);
    } catch {
      return null;
    }
  }

  function save() {
    const element = open();
    if (!element) return;
    const fields = [...element.querySelectorAll(FIELDS)];
    const values = fields.map((field) => (field.type === "radio" ? field.checked : field.value));
    inStorage((storage) => storage.setItem(KEY, JSON.stringify({ id: idOf(element), values })));
  }

  function restore() {
    const element = open();
    const draft = inStorage((storage) => JSON.parse(storage.getItem(KEY)));
    if (!element || !draft || draft.id !== idOf(element)) return;
    element.querySelectorAll(FIELDS).forEach((field, index) => {
      field[field.type === "radio" ? "checked" : "value"] = draft.values[index] ?? "";
    });
  }

  document.addEventListener("input", save);
  connection.onView((view) => view.page === "payment" && inStorage((storage) => storage.removeItem(KEY)));
  restore();

  return { save, restore };
})();
