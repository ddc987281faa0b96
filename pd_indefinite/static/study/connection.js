// Every page keeps a socket to the server, which answers each message with the subject's view.
"use strict";

const connection = (() => {
  const ASK_EVERY = 5000;
  const RESEND_AFTER = 2000;
  const OFFLINE_AFTER = 3000;
  const DEAD_AFTER = 15000;

  const address = location.origin.replace(/^http/, "ws") + document.body.dataset.socket;
  const socket = new ReconnectingWebSocket(address, [], {
    minReconnectionDelay: 300 + 700 * Math.random(),
    maxReconnectionDelay: 2000,
    connectionTimeout: 10000,
    maxEnqueuedMessages: 0,
  });
  const self = { onView() {}, unconfirmed: null, send };
  let sentAt = 0;
  let unansweredSince = Date.now();
  let leaving = false;
  let heartbeat;

  function send(message) {
    sentAt = Date.now();
    unansweredSince ??= sentAt;
    socket.send(JSON.stringify(message));
  }

  // A message names its round, so sending it again is harmless.
  const ask = () => send(self.unconfirmed ?? { type: "state" });

  socket.onopen = ask;
  socket.onclose = () => (unansweredSince ??= Date.now());
  socket.onmessage = (event) => {
    const view = JSON.parse(event.data);
    unansweredSince = null;
    // A hidden tab's repeating timers run once a minute, which the server would take for an outage.
    clearTimeout(heartbeat);
    heartbeat = setTimeout(() => Date.now() - sentAt >= RESEND_AFTER && ask(), sentAt + ASK_EVERY - Date.now());
    document.getElementById("offline").hidden = true;
    if (view.page === document.body.dataset.page) {
      self.onView(view);
    } else if (!leaving) {
      leave();
      location.replace(location.pathname);
    }
  };

  function leave() {
    leaving = true;
    setTimeout(() => (leaving = false), 10000);
  }

  // A form waits for the server to be back, so that no answer ends on the browser's error page.
  let waitingForm = null;
  document.addEventListener("submit", (event) => {
    const online = socket.readyState === WebSocket.OPEN;
    if (leaving || !online) event.preventDefault();
    if (leaving) return;
    if (online) leave();
    else waitingForm = () => event.target.requestSubmit(event.submitter);
  });
  socket.addEventListener("message", () => {
    const submit = waitingForm;
    waitingForm = null;
    submit?.();
  });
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
