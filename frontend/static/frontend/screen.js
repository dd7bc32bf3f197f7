// The screen holds a few cards, so that the next shows at once. It says "Saved" only when the server has.

import { keyOf } from "./keys.js";
import { OTHER_USER, Outbox, stored } from "./outbox.js";
import { SenseList } from "./senses.js";

const POLL = 10_000;
const $ = (id) => document.getElementById(id);
const screen = $("screen");
const { mode, user } = screen.dataset;
const judging = mode === "judge" || mode === "revise";
const command = (key) => screen.querySelector(`.commands [data-key="${CSS.escape(key)}"]`);

const hand = []; // the first is on the screen
const history = []; // what can be undone: { card, act }
const words = new Map();
let skipped = []; // an adjudicator's skips are not stored
let amended = 0; // how far the senses in `words` are up to date
let shown, lastWord, ending, poll;
let clock = { spent: 0, since: 0 };

function element(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content.firstElementChild;
}

const senses = new SenseList($("senses"), $("finder"), answer, () => {
  command("m").setAttribute("aria-pressed", senses.several);
  $("confirm").hidden = !senses.ticked.length;
  command("m").hidden = !$("confirm").hidden; // they share a place, so that the bar keeps its shape
});

const outbox = new Outbox(user, {
  state: (sent) => ({
    held: hand.map((card) => card.key),
    passed: [...skipped, ...outbox.acts.filter((act) => act !== sent && act.leaves).map((act) => act.card)],
    words: [...words.keys()],
    amended,
  }),
  replied,
  troubled(cause) {
    const waiting = outbox.acts.filter((act) => act.action === "answer").length;
    const fate = waiting ? `${waiting} answer${waiting > 1 ? "s are" : " is"} not saved yet, but kept in this browser. ` : "";
    warn("connection", `${cause} ${fate}Trying again…`);
    if (outbox.acts.length) say("Not saved yet", "bad");
    if (cause === OTHER_USER) lock();
  },
});

// Showing

function draw() {
  const [card] = hand;
  const waiting = outbox.acts.length || !ending;
  const wanted = card?.element ?? (waiting ? element('<p class="quiet">Loading…</p>') : ending);
  if (command("z")) command("z").disabled = !history.length;
  clearTimeout(poll);
  if (!card && !waiting && mode !== "revise") poll = setTimeout(() => outbox.send(), POLL);
  if (wanted.isEqualNode($("stage").firstElementChild) && card === shown) return;
  $("stage").replaceChildren(wanted);
  window.htmx?.process(wanted);
  senses.show(words.get(card?.word), wanted);
  card?.element.querySelector(".word").classList.toggle("fresh", !!lastWord && card.word !== lastWord);
  [shown, lastWord, clock] = [card, card?.word ?? lastWord, { spent: 0, since: performance.now() }];
  if (!screen.querySelector("dialog[open]")) (wanted.querySelector(".ending .primary, .feedback .primary") ?? $("stage")).focus({ preventScroll: true });
  scrollTo(0, history.length ? screen.offsetTop - 8 : Math.min(scrollY, screen.offsetTop)); // once at work, the senses get the room
  countSensesBelow();
}

// The bar covers the foot of the window, and a list that ends just above it would look complete.
function coveredSenses() {
  const edge = $("tray").getBoundingClientRect().top + 6; // an option's padding may be under it
  return [...$("senses").querySelectorAll(".option")].filter((option) => option.getBoundingClientRect().bottom > edge);
}

function countSensesBelow() {
  const covered = coveredSenses();
  const listed = covered.filter((option) => !option.closest(".others")).length;
  $("below").textContent = listed ? `↓ ${listed} more sense${listed > 1 ? "s" : ""}` : "↓ More answers";
  $("below").hidden = !covered.length;
}

function say(text, tone = "quiet") {
  Object.assign($("saved"), { textContent: text, className: tone });
}

// A warning stays until its cause is gone or the person dismisses it.
function warn(kind, text, tone = "error") {
  $("trouble").querySelector(`[data-kind="${kind}"]`)?.remove();
  if (!text) return;
  const note = element(`<p class="callout ${tone}" data-kind="${kind}"><span></span><button type="button" class="link">Dismiss</button></p>`);
  note.firstChild.textContent = text;
  note.lastChild.addEventListener("click", () => note.remove());
  $("trouble").append(note);
}

// What the next person answered here would be saved as the first one's.
function lock() {
  screen.querySelector("dialog[open]")?.close();
  screen.classList.add("locked");
}

// A list that comes again has been changed by a manager, and the person's fingers know the old one.
function learn(word, list) {
  if (words.has(word)) warn(`senses-${word}`, `${list.getAttribute("aria-label")} have changed, and their keys may have too.`, "warning");
  words.set(word, list);
  if (shown?.word === word) senses.show(list, shown.element);
}

// A refusal is shown until the same thing is done to the same card, and saved.
const subjectOf = (act) => `${act?.action} ${act?.card}`;

function replied(act, reply) {
  warn("connection", "");
  screen.classList.remove("locked");
  if (reply.error) {
    warn(subjectOf(act), `Not saved${act?.about ? ` for “${act.about}”` : ""}. ${reply.error}`);
    say("Not saved", "bad");
    const refused = history.findIndex((step) => step.act === act);
    if (refused >= 0) history.splice(refused, 1);
  } else if (act) {
    warn(subjectOf(act), "");
    if (!outbox.acts.length) say(act.report, "good");
  }
  if (reply.notice) warn(act.token, `“${act.about}”: ${reply.notice}`, "warning");
  if (!reply.cards) return draw();

  for (const [key, html] of Object.entries(reply.words)) learn(Number(key), element(html));
  amended = reply.amended;
  const known = new Set([...hand.map((card) => card.key), ...skipped, ...outbox.acts.map((each) => each.card)]);
  if (reply.error && reply.valid?.length === 0) hand.length = 0; // the campaign has closed
  if (reply.valid && !outbox.acts.length) {
    // The card on the screen stays, as an answer to it may be a keystroke away.
    hand.push(...hand.splice(1).filter((card) => reply.valid.includes(card.key)));
  }
  hand.push(...reply.cards.filter(({ key }) => !known.has(key)).map((card) => ({ ...card, element: element(card.html) })));
  ending = reply.ending && element(reply.ending);
  $("done").textContent = reply.done.toLocaleString("en");
  $("left").textContent = reply.left.toLocaleString("en") + (reply.more ? "+" : "");
  Object.assign($("meter"), { max: reply.done + reply.left || 1, value: reply.more ? 0 : reply.done });
  if (!hand.length && !ending && !outbox.acts.length) setTimeout(() => outbox.send());
  draw();
  if (mode === "revise" && act?.action === "answer" && !$("trouble").children.length) $("stage").querySelector("[data-leave]")?.click();
}

// Acting

function send(action, card, report, details = {}) {
  const sentence = card.element.querySelector(".sentence").textContent.trim().replace(/\s+/g, " ");
  say("Saving…");
  return outbox.send({ action, card: card.key, report, about: sentence.length > 60 ? `${sentence.slice(0, 60)}…` : sentence, ...details });
}

function answer(options) {
  const card = hand.shift();
  const seconds = Math.min(Math.round((clock.spent + performance.now() - clock.since) / 100) / 10, 1e6);
  const report = `✓ Saved: ${options.map((option) => option.querySelector(".name").textContent).join(" + ")}`;
  const details = { senses: options.map((option) => option.dataset.sense), seconds, comment: judging ? "" : card.remark, seen: card.seen ?? undefined, leaves: true };
  history.push({ card, act: send("answer", card, report, details) });
  draw();
}

function skip() {
  const card = hand.shift();
  history.push({ card, act: judging ? send("skip", card, "Skipped", { leaves: true }) : { action: "skip" } });
  if (!judging) {
    skipped.push(card.key);
    say("Skipped");
    outbox.send();
  }
  draw();
}

function sendBack() {
  const card = hand.shift();
  history.push({ card, act: send("send back", card, "Sent back for a second look", { comment: card.remark, leaves: true }) });
  draw();
}

function undo() {
  const { card, act } = history.pop();
  hand.splice(0, hand.length, card, ...hand.filter((other) => other.key !== card.key));
  skipped = skipped.filter((key) => key !== card.key);
  if (act.action === "answer") send("undo", card, "Undone", { undoes: act.token });
  else if (act.action === "send back") send("call off", card, "Undone");
  else if (judging) send("unskip", card, "Undone");
  draw();
}

function toggle(key, name) {
  const on = screen.classList.toggle(name);
  command(key).setAttribute("aria-pressed", on);
  stored.set(`wsdweb ${name}`, on);
}

// What was typed stays with its card, through a Cancel, a refusal and an undo.
function remark() {
  $("comment").value = hand[0].draft ?? "";
  $("remark").showModal();
}

function keepRemark(event) {
  event.preventDefault();
  $("remark").close();
  const [card] = hand;
  if (!card) return;
  card.remark = $("comment").value.trim();
  if (judging) send("flag", card, "⚑ Flagged", { comment: card.remark });
  else say(card.remark && `Reason: ${card.remark}`);
}

const withCard = (act) => () => hand.length && act();
const COMMANDS = {
  m: withCard(() => senses.toggleSeveral()),
  c: () => toggle("c", "with-context"),
  e: () => toggle("e", "with-examples"),
  f: withCard(remark),
  s: withCard(skip),
  z: () => history.length && undo(),
  l: withCard(sendBack),
  o: () => $("stage").querySelector(".why summary")?.click(),
  "?": () => $("help").showModal(),
  Enter: () => senses.confirm(),
};

document.addEventListener("keydown", (event) => {
  if (screen.classList.contains("locked")) return;
  const target = event.target.closest("dialog:not([open])") ? $("stage") : event.target; // focus lingers in a closed one
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || event.key === "Shift") return;
  if (target === $("comment") && event.key === "Enter" && !event.shiftKey) return keepRemark(event);
  if ($("help").open && ["?", "Enter"].includes(event.key) && !target.matches("a")) return event.preventDefault(), $("help").close();
  if (target.closest("dialog") || (target.matches("input, textarea, select") && !target.closest("#finder"))) return;
  const key = target.closest("#finder") ? event.key : keyOf(event);
  if (["Enter", " "].includes(key) && target.matches("a, summary, button:not(.option)")) return;
  if (event.repeat && !key.startsWith("Arrow") && !target.closest("#finder")) return event.preventDefault();
  if (key === "Escape") return senses.clear(), $("stage").focus({ preventScroll: true });
  if (senses.press(key)) return event.preventDefault();
  if (target.closest("#finder") || (!["/", "o"].includes(key) && !command(key))) return;
  event.preventDefault();
  key === "/" ? hand.length && senses.find() : COMMANDS[key]();
});

screen.addEventListener("click", ({ target }) => {
  const button = target.closest(".commands button");
  if (button) {
    $("stage").focus({ preventScroll: true });
    COMMANDS[button.dataset.key]();
  } else if (target.closest("[data-again]")) {
    skipped = [];
    history.length = 0;
    outbox.send(judging ? { action: "unskip", report: "" } : undefined);
  } else if (target.closest("[data-go-on]")) {
    outbox.send({ action: "go on", report: "" });
    draw();
  } else if (target === $("below")) {
    $("stage").focus({ preventScroll: true });
    coveredSenses()[0]?.scrollIntoView({ block: "center" });
  }
});
$("remark").addEventListener("submit", keepRemark);
$("comment").addEventListener("input", () => hand.length && (hand[0].draft = $("comment").value));
$("cancel").addEventListener("click", () => $("remark").close());
$("help").addEventListener("close", () => (clock = { spent: 0, since: performance.now() }));

const layout = new ResizeObserver(() => {
  screen.style.setProperty("--tray", `${$("tray").offsetHeight}px`);
  countSensesBelow();
});
for (const part of ["tray", "senses", "stage", "trouble"]) layout.observe($(part));
for (const type of ["scroll", "resize"]) addEventListener(type, countSensesBelow, { passive: true });

document.addEventListener("visibilitychange", () => {
  if (document.hidden) clock.spent += performance.now() - clock.since;
  clock.since = performance.now();
  if (!document.hidden) outbox.send(); // renews the leases, and learns who is signed in
});

// Another person has signed in, in another tab (see pages.js).
addEventListener("storage", ({ key }) => key === "wsdweb user" && outbox.send());

for (const [key, name] of [["c", "with-context"], ["e", "with-examples"]]) if (stored.get(`wsdweb ${name}`)) toggle(key, name);
const [readKey, guidelines] = [`wsdweb read ${user} ${screen.dataset.campaign}`, $("guidelines")?.textContent ?? ""];
if (["judge", "exercise"].includes(mode) && stored.get(readKey) !== guidelines) {
  $("help").showModal(); // the first time, and whenever the guidelines have changed
  stored.set(readKey, guidelines);
}
outbox.send();
