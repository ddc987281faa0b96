// Every page keeps a socket to the server, which answers each message with the subject's screen.
// A click stays "unconfirmed", and is sent again, until the screen has moved on.
"use strict";

const connection = (() => {
  const ASK_EVERY = 5000;
  const RESEND_AFTER = 2000;
  const OFFLINE_AFTER = 3000;
  const DEAD_AFTER = 15000;

  const path = document.body.dataset.socket;
  const address = `${location.origin.replace(/^http/, "ws")}${path}`;
  const socket = new ReconnectingWebSocket(address, [], {
    minReconnectionDelay: 300 + 700 * Math.random(),
    maxReconnectionDelay: 2000,
    connectionTimeout: 10000,
    maxEnqueuedMessages: 0,
  });
  const listeners = [];
  const self = { unconfirmed: null, send, press, position, onView: (listener) => listeners.push(listener) };
  let view = {};
  let pressedAt = null;
  let sentAt = 0;
  let unansweredSince = Date.now();
  let loading = false;
  let heartbeat;

  function position(of) {
    return [of.page, of.part, of.supergame, of.round, of.phase, of.form?.id].join();
  }

  // An unconfirmed click is kept for a reload. A browser may refuse its storage.
  function keep(message, at) {
    self.unconfirmed = message;
    pressedAt = at;
    document.getElementById("unsent").hidden = !message;
    try {
      sessionStorage.setItem(path, JSON.stringify([message, at]));
    } catch {}
  }
  try {
    keep(...(JSON.parse(sessionStorage.getItem(path)) ?? [null, null]));
  } catch {}

  function send(message) {
    sentAt = Date.now();
    unansweredSince ??= sentAt;
    socket.send(JSON.stringify(message));
  }

  function press(message) {
    keep(message, position(view));
    send(message);
  }

  // A message names its round or its form, so sending it again is harmless.
  const ask = () => send(self.unconfirmed ?? { type: "state" });

  function isSettled(message) {
    if (message.type === "leave") return view.page === "payment";
    if (message.type === "answer") return view.form?.id !== message.form || view.refused?.id === message.id;
    const isRefused = view.refused && view.refused.id === message["click-id"];
    return isRefused || position(view) !== pressedAt;
  }

  socket.onopen = ask;
  socket.onclose = () => (unansweredSince ??= Date.now());
  socket.onmessage = (event) => {
    const next = JSON.parse(event.data);
    unansweredSince = null;
    // A hidden tab's repeating timers run once a minute, which the server would take for an outage.
    clearTimeout(heartbeat);
    heartbeat = setTimeout(() => Date.now() - sentAt >= RESEND_AFTER && ask(), sentAt + ASK_EVERY - Date.now());
    document.getElementById("offline").hidden = true;
    document.getElementById("paused").hidden = !next.paused;
    if (next.paused) return;
    // Other apps' pages don't come over the socket, and one who is let back in arrives anew.
    const isBackIn = document.body.dataset.page === "payment" && next.page !== "payment";
    view = next;
    if (self.unconfirmed && isSettled(self.unconfirmed)) keep(null, null);
    if (view.page !== "elsewhere" && !isBackIn) {
      listeners.forEach((listener) => listener(view));
    } else if (!loading) {
      loading = true;
      setTimeout(() => (loading = false), 10000);
      location.replace(location.pathname);
    }
  };

  window.addEventListener("pageshow", (event) => event.persisted && location.reload());

  setInterval(() => {
    const now = Date.now();
    const silence = now - (unansweredSince ?? now);
    if (silence > OFFLINE_AFTER) document.getElementById("offline").hidden = false;
    if (socket.readyState !== WebSocket.OPEN) return;
    if (silence > DEAD_AFTER) {
      unansweredSince = now - OFFLINE_AFTER;
      socket.reconnect();
    } else if (now - sentAt > (self.unconfirmed || silence ? RESEND_AFTER : ASK_EVERY)) {
      ask();
    }
  }, 500);

  return self;
})();
