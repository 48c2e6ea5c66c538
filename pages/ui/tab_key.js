// Keeps this tab's random key in its session storage, and hands it to the server when asked.
const KEY = "logit-lab-key";
const HAD_WORK = "logit-lab-had-work";
const ANSWER_MS = 150;

function storage() {
  try {
    sessionStorage.getItem(KEY);
    return sessionStorage;
  } catch {
    return {}; // Storage is blocked: the key lasts as long as the page.
  }
}

async function findKey(stored) {
  // A duplicated tab starts with a copy of the storage, so ask whether another tab has this key.
  const channel = new BroadcastChannel("logit-lab-tabs");
  let key = null;
  let taken = false;
  channel.onmessage = ({ data }) => {
    if (key && data.asks === key) channel.postMessage({ has: key });
    taken ||= data.has !== undefined && data.has === stored[KEY];
  };
  if (stored[KEY]) {
    channel.postMessage({ asks: stored[KEY] });
    await new Promise((done) => setTimeout(done, ANSWER_MS));
  }
  if (taken || !stored[KEY]) {
    const bytes = crypto.getRandomValues(new Uint8Array(32));
    stored[KEY] = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
    stored[HAD_WORK] = "";
  }
  key = stored[KEY];
  return key;
}

export default function ({ data, setTriggerValue }) {
  const tab = (window.logitLabTab ??= { stored: storage() });
  tab.key ??= findKey(tab.stored);
  const greet = async () => {
    const key = await tab.key;
    setTriggerValue("greeting", { key, had_work: Boolean(tab.stored[HAD_WORK]) });
  };
  if (data.known) tab.stored[HAD_WORK] = data.has_work ? "yes" : "";
  else greet();

  // After a lost connection the page's buttons may be dead, so have it drawn again.
  const app = document.querySelector("[data-test-connection-state]");
  tab.observer?.disconnect();
  tab.observer = new MutationObserver(() => {
    if (app.dataset.testConnectionState === "CONNECTED") greet();
  });
  if (app) tab.observer.observe(app, { attributeFilter: ["data-test-connection-state"] });
}
