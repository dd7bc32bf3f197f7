// Sends a screen's acts in order, each until the server has answered it. They wait in localStorage meanwhile, so that
// closing the tab loses none. The server counts a repeated act once, and takes it only while its author is signed in.

const TIMEOUT = 15_000;
const LONGEST_WAIT = 8_000;
export const OTHER_USER = "Someone else is signed in on this browser. Reload to work as them, or sign in again in another tab.";

export const stored = {
  get(key) {
    try { return JSON.parse(localStorage.getItem(key)); } catch { return null; }
  },
  set(key, value) {
    try {
      if (value === null) localStorage.removeItem(key);
      else localStorage.setItem(key, JSON.stringify(value));
    } catch { /* A browser that keeps nothing still has the acts in memory. */ }
  },
};

const newToken = () => Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("-");

export class Outbox {
  #user; #key; #hooks; #sending = false; #wantsDeal = false; #wake = () => {}; #receipts = new Map();

  // hooks: state() is sent with every act, replied(act, reply) follows each, and troubled(cause) each failure.
  constructor(user, hooks) {
    this.#user = user;
    this.#key = `wsdweb outbox ${user} ${location.pathname}`;
    this.#hooks = hooks;
    this.acts = stored.get(this.#key) ?? [];
    addEventListener("online", () => this.#wake());
    addEventListener("beforeunload", (event) => this.acts.length && event.preventDefault());
  }

  // An act that `undoes` another is sent with that one's receipt. With no act, this only asks for cards.
  send(act) {
    if (act) {
      act.token = newToken();
      act.receipt = this.#receipts.get(act.undoes);
      this.acts.push(act);
      this.#store();
    } else this.#wantsDeal = true;
    this.#drain();
    return act;
  }

  // Another tab's acts are left where they are.
  #store(finished) {
    const known = new Set([finished, ...this.acts].map((act) => act?.token));
    const acts = [...(stored.get(this.#key) ?? []).filter((act) => !known.has(act.token)), ...this.acts];
    stored.set(this.#key, acts.length ? acts : null);
  }

  async #drain() {
    if (this.#sending) return;
    this.#sending = true;
    for (let wait = 500; this.acts.length || this.#wantsDeal; ) {
      const act = this.acts[0];
      const { reply, cause } = await this.#post(act);
      if (!reply) {
        this.#hooks.troubled(cause);
        await new Promise((done) => setTimeout((this.#wake = done), wait));
        wait = Math.min(2 * wait, LONGEST_WAIT);
        continue;
      }
      [wait, this.#wantsDeal] = [500, false];
      if (act) {
        this.acts.shift();
        this.#receipts.set(act.token, reply.receipt);
        for (const later of this.acts) if (later.undoes === act.token) later.receipt = reply.receipt;
        this.#store(act);
      }
      this.#hooks.replied(act, reply);
    }
    this.#sending = false;
  }

  async #post(act) {
    // The cookie's token, as signing in again in another tab replaces the page's.
    // Under a path it has a name of its own, and a plain `csrftoken` is another site's.
    const cookie = (name) => document.cookie.match(`(?:^|; )${name}=([^;]+)`)?.[1];
    const csrf = cookie("wsdweb_csrftoken") ?? cookie("csrftoken") ?? document.querySelector("[name=csrfmiddlewaretoken]").value;
    try {
      const response = await fetch(location.href, {
        method: "POST",
        headers: { "Content-Type": "application/json", "X-CSRFToken": csrf, "X-Screen-User": this.#user },
        body: JSON.stringify({ ...act, ...this.#hooks.state(act) }),
        redirect: "manual",
        signal: AbortSignal.timeout(TIMEOUT),
      });
      if (response.headers.get("Content-Type") === "application/json") return { reply: await response.json() };
      if (response.type === "opaqueredirect") return { cause: "You are signed out. Sign in again in another tab." };
      if (response.status === 409) return { cause: OTHER_USER };
      if ([403, 404].includes(response.status)) return { cause: "This work has been deleted, or you no longer have access to it. Ask a manager." };
      return { cause: `The server answered with error ${response.status}.` };
    } catch {
      return { cause: "The server can't be reached." };
    }
  }
}
