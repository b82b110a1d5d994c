// Answers wait here, and on this device, until the server has acknowledged them.

const PREFIX = `answer ${location.pathname} `;
const TIMEOUT = 15_000;
const LONGEST_PAUSE = 8_000;

// Storage may be switched off or full. Answers then wait in memory only.
export const kept = {
  get(key) { try { return localStorage.getItem(key); } catch { return null; } },
  set(key, value) { try { localStorage.setItem(key, value); } catch { /* see above */ } },
  remove(key) { try { localStorage.removeItem(key); } catch { /* see above */ } },
  keys() { try { return Object.keys(localStorage); } catch { return []; } },
};

export class Outbox {
  #waiting = kept.keys().filter((key) => key.startsWith(PREFIX)).sort()
    .map((key) => ({ key, body: kept.get(key) }));
  #sending = false;
  #pause = 0;
  #retry;

  // `page` gives have(), the ids of the items that it holds, and hears received(reply) and offline(bool).
  constructor(page) {
    this.page = page;
    addEventListener("online", () => this.send());
    addEventListener("beforeunload", (event) => {
      if (this.#waiting.length > (this.#pause ? 0 : 1)) event.preventDefault();
    });
  }

  get isEmpty() { return this.#waiting.length === 0; }

  has(id) {
    return this.#waiting.some(({ body }) => new URLSearchParams(body).get("judgment") === id);
  }

  add(fields) {
    const entry = { key: `${PREFIX}${Date.now()} ${fields.get("judgment")}`, body: String(fields) };
    kept.set(entry.key, entry.body);
    this.#waiting.push(entry);
    this.send();
  }

  // One at a time, so that a revision cannot overtake its answer. With none, it only asks for items.
  async send() {
    if (this.#sending) return;
    clearTimeout(this.#retry);
    this.#sending = true;
    const entry = this.#waiting[0];
    const reply = await this.#post(entry?.body).catch(() => null);
    this.#sending = false;
    this.page.offline(!reply);
    if (!reply) {
      this.#pause = Math.min(this.#pause * 2 || 500, LONGEST_PAUSE);
      this.#retry = setTimeout(() => this.send(), this.#pause);
      return;
    }
    this.#pause = 0;
    if (entry) kept.remove(this.#waiting.shift().key);
    this.page.received(reply);
    if (!this.isEmpty) this.send();
  }

  async #post(answer) {
    const body = new URLSearchParams(answer);
    body.set("have", this.page.have());
    const response = await fetch(location.pathname, {
      method: "POST",
      body,
      headers: { Accept: "application/json" },
      keepalive: String(body).length < 60_000,
      signal: AbortSignal.timeout(TIMEOUT),
    });
    // Only our own JSON acknowledges an answer. A proxy's error page fails here, and is retried.
    return response.json();
  }
}
