// The document view. One target is open at a time; a sense's key decides it and opens the next.

import { keyOf } from "./keys.js";
import { Outbox } from "./outbox.js";
import { SenseList } from "./senses.js";

const DOUBTFUL = ".torn, .unsure, .disputed";
const $ = (id) => document.getElementById(id);
const reader = $("reader");
const decides = "decides" in reader.dataset;
const targets = [...$("text").querySelectorAll(".target")];
const command = (key) => reader.querySelector(`.commands [data-key="${CSS.escape(key)}"]`);
const instanceOf = (target) => Number(target.id.slice(1));
const [BACK, ON] = $("text").dir === "rtl" ? ["ArrowRight", "ArrowLeft"] : ["ArrowLeft", "ArrowRight"];

const panels = new Map(); // by target, a promise of its HTML
const made = []; // what can be undone: { target, act }
let current, seen, leavingFor;

const senses = new SenseList($("senses"), $("finder"), answer, () => {
  command("m")?.setAttribute("aria-pressed", senses.several);
  $("confirm").hidden = !senses.ticked.length;
});

const outbox = new Outbox(reader.dataset.user, {
  state: () => ({}),
  replied,
  troubled(cause) {
    warn(`${cause} Your decisions are kept in this browser. Trying again…`, "connection");
    say("Not saved yet", "bad");
  },
});

function say(text, tone = "quiet") {
  Object.assign($("saved"), { textContent: text, className: tone });
}

function warn(text, kind = "") {
  Object.assign($("problem"), { textContent: text, hidden: !text }).dataset.kind = kind;
}

// Opening

function panelOf(target) {
  if (!panels.has(target)) {
    const loading = fetch(`${reader.dataset.root}instances/${instanceOf(target)}/votes/?run=${reader.dataset.run}`, { redirect: "manual" })
      .then((response) => (response.ok ? response.text() : Promise.reject()))
      .catch(() => void panels.delete(target));
    panels.set(target, loading);
  }
  return panels.get(target);
}

function show(heading, list) {
  $("target").replaceChildren(heading);
  senses.show(list, $("target"));
  $("senses").scrollTop = 0;
  const chosen = list?.querySelector(".chosen");
  if (chosen) $("senses").scrollTop = chosen.getBoundingClientRect().bottom - $("senses").getBoundingClientRect().bottom + 8;
}

const note = (textContent) => Object.assign(document.createElement("p"), { className: "quiet", textContent });

// The senses are cleared first, so that no key can give one word's sense to the next.
async function open(target) {
  for (const each of [current, target]) {
    if (!each) continue;
    each.ariaCurrent = each === target ? "true" : null;
    each.tabIndex = each === target ? 0 : -1;
  }
  current = target;
  target.focus({ preventScroll: true });
  target.scrollIntoView({ block: "nearest" });
  history.replaceState(null, "", `#at-${target.id}`);
  const isWaiting = outbox.acts.some((act) => act.card === instanceOf(target));
  show(note(isWaiting ? "Saving…" : "Loading…"));
  if (isWaiting) return; // the reply opens it again
  const loading = panelOf(target);
  const html = await loading;
  if (current !== target || (html && panels.get(target) !== loading)) return;
  if (!html) return show(note("It could not be loaded. Open it again, or reload the page."));
  const parts = Object.assign(document.createElement("template"), { innerHTML: html }).content;
  seen = Number(parts.firstElementChild.dataset.seen);
  show(...parts.children);
  const next = targets[targets.indexOf(target) + 1];
  if (next && !next.classList.contains("saving")) panelOf(next);
}

// Past the page's last target it turns the page, once nothing waits to be saved.
function move(step, wanted = ".target", turns = true) {
  const place = current ? targets.indexOf(current) : -1;
  const ahead = step > 0 ? targets.slice(place + 1) : targets.slice(0, Math.max(place, 0)).reverse();
  const found = ahead.find((target) => target.matches(wanted));
  if (found) return open(found);
  const link = turns && reader.querySelector(`.pager [rel=${step > 0 ? "next" : "prev"}]`);
  if (!link) return current && open(current);
  leavingFor = `${link.href}#${step < 0 ? "last" : wanted === DOUBTFUL ? "doubtful" : "first"}`;
  if (!outbox.acts.length) location.assign(leavingFor);
}

// Deciding

function send(target, details) {
  target.classList.add("saving");
  panels.delete(target);
  say("Saving…");
  return outbox.send({ card: instanceOf(target), about: target.textContent, ...details });
}

function answer(options) {
  const report = `✓ ${current.textContent}: ${options.map((option) => option.querySelector(".name").textContent).join(" + ")}`;
  warn("");
  made.push({ target: current, act: send(current, { action: "answer", senses: options.map((option) => option.dataset.sense), seen, report }) });
  command("z").disabled = false;
  move(1, ".target", false); // turning the page would end the chance to undo
}

function undo() {
  const { target, act } = made.pop();
  command("z").disabled = !made.length;
  leavingFor = undefined;
  send(target, { action: "undo", undoes: act.token, report: "Undone" });
  open(target);
}

function replied(act, reply) {
  if ($("problem").dataset.kind === "connection") warn("");
  if (!act) return;
  const target = $(`t${act.card}`);
  if (reply.error) {
    warn(`Not saved for “${act.about}”. ${reply.error}`);
    say("Not saved", "bad");
    const refused = made.findIndex((step) => step.act === act);
    if (refused >= 0) made.splice(refused, 1);
    command("z").disabled = !made.length;
    leavingFor = undefined;
  } else if (!outbox.acts.length) say(act.report, "good");
  if (target) {
    Object.assign(target, reply.classes ? { className: reply.classes, title: reply.title } : {}).classList.remove("saving");
    panels.delete(target);
    if (target === current) open(target);
  }
  if (leavingFor && !outbox.acts.length) location.assign(leavingFor);
}

const COMMANDS = {
  [BACK]: () => move(-1),
  [ON]: () => move(1),
  s: () => move(1, DOUBTFUL),
  m: () => senses.toggleSeveral(),
  z: () => made.length && undo(),
  Enter: () => senses.confirm(),
};

document.addEventListener("keydown", (event) => {
  const { target } = event;
  const inSearch = target.closest("#finder");
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (target.matches("input, textarea, select") && !inSearch) return;
  const key = inSearch ? event.key : keyOf(event);
  if (["Enter", " "].includes(key) && target.matches("a, button:not(.option)") && !senses.ticked.length) return;
  if (event.repeat && !key.startsWith("Arrow") && !inSearch) return event.preventDefault();
  if (key === "Escape") return senses.clear(), current?.focus();
  const canChoose = !!$("senses").querySelector(".option:enabled");
  if (canChoose && senses.press(key)) return event.preventDefault();
  if (inSearch || !(command(key) || (key === "/" && canChoose))) return;
  event.preventDefault();
  key === "/" ? senses.find() : COMMANDS[key]();
});

// A click with a modifier, or Enter on the open target, follows the link to the instance's own page.
reader.addEventListener("click", (event) => {
  const [target, button] = [".target", ".commands button"].map((selector) => event.target.closest(selector));
  if (button) COMMANDS[button.dataset.key]();
  if (!target || event.ctrlKey || event.metaKey || event.shiftKey || (target === current && !event.detail)) return;
  event.preventDefault();
  open(target);
});

addEventListener("pageshow", (event) => event.persisted && location.reload());

for (const target of targets) target.tabIndex = -1;
const firstInDoubt = targets.find((target) => target.matches(DOUBTFUL));
const asked = { "#last": targets.at(-1), "#doubtful": firstInDoubt }[location.hash];
const named = targets.find((target) => location.hash === `#at-${target.id}`);
const first = asked ?? named ?? $(reader.dataset.opened) ?? targets[0];
if (first) open(first);
if (decides && outbox.acts.length) outbox.send();
