// The little that the pages need beyond HTML and htmx.
"use strict";

const on = (type, selector, handle) =>
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });

// Runs when the page has loaded or Back has returned to it, once the browser has restored the fields.
const onShow = (selector, handle) => addEventListener("pageshow", () => document.querySelectorAll(selector).forEach((each) => handle(each)));

on("submit", "form[data-confirm]", (form, event) => {
  if (confirm(form.dataset.confirm)) return;
  event.preventDefault();
  if ("live" in form.dataset) form.reset(); // its menu shows a change that was not made
});

on("click", "[data-copy]", async (button) => {
  const text = button.previousElementSibling;
  getSelection().selectAllChildren(text);
  // There is no clipboard on a plain-HTTP host; the text is then left selected.
  await navigator.clipboard?.writeText(text.textContent);
  button.textContent = navigator.clipboard ? "Copied" : "Press Ctrl+C";
});

// On a phone a line of tabs scrolls, and the current one may start out of sight.
for (const tab of document.querySelectorAll(".tabs [aria-current]")) {
  const line = tab.parentElement;
  line.scrollLeft = tab.offsetLeft - line.offsetLeft - (line.clientWidth - tab.offsetWidth) / 2;
}

// A request that fails must never look like one that worked.

function warn(text) {
  const banner = document.getElementById("offline");
  banner.textContent = text;
  banner.hidden = !text;
}

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  const cause = detail.xhr.status ? `The server answered with error ${detail.xhr.status}.` : "The server can't be reached.";
  const advice = detail.requestConfig.verb === "post" ? "That may not be saved; do it again." : "This page may be out of date.";
  warn(detail.successful ? "" : `${cause} ${advice}`);
  // The copy does not poll. Each further poll would start the reload afresh, so that a slow page never came.
  if (detail.xhr.getResponseHeader("HX-Refresh")) detail.elt.replaceWith(detail.elt.cloneNode(true));
});

// A request that a newer one replaced did not fail. htmx says so just after it has reported it as unanswered.
document.addEventListener("htmx:sendAbort", () => warn(""));

// Answers that a screen could not send wait in this browser, under their author's key (see outbox.js).

onShow("#unsent", (holder) => {
  localStorage.setItem("wsdweb user", holder.dataset.user); // a change reaches the screens that are open in other tabs
  const prefix = `wsdweb outbox ${holder.dataset.user} `;
  const paths = Object.keys(localStorage).filter((key) => key.startsWith(prefix)).map((key) => key.slice(prefix.length));
  holder.replaceChildren();
  for (const path of paths.filter((each) => each !== location.pathname)) {
    const note = holder.appendChild(Object.assign(document.createElement("p"), { className: "callout warning" }));
    const link = Object.assign(document.createElement("a"), { href: path, textContent: "Open it to save them" });
    const discard = Object.assign(document.createElement("button"), { className: "link danger", textContent: "discard them" });
    discard.addEventListener("click", () => {
      if (!confirm("Discard these answers? They were never saved.")) return;
      localStorage.removeItem(prefix + path);
      note.remove();
    });
    note.append("A screen that you worked on has answers waiting in this browser. ", link, ", or ", discard, ".");
  }
});

// Combining: offer only the combiners that the ticked systems' output allows.

function offerCombiners(form) {
  const onSet = !!form.elements.learn_on?.value;
  const lacks = [...form.querySelectorAll("[data-lacks]:checked")].flatMap((box) => box.dataset.lacks.split(" "));
  const lacking = onSet ? [...lacks.filter((need) => need !== "held-out"), "no-set"] : [...lacks, "set"];
  const menu = form.elements.combiner;
  for (const option of menu.options) {
    option.disabled = option.dataset.needs.split(" ").some((need) => need && lacking.includes(need));
  }
  if (menu.selectedOptions[0].disabled) menu.value = onSet ? "blend" : "vote";
}

on("change", "[data-lacks], [name=learn_on]", (box) => offerCombiners(box.form));
onShow("form#combine", offerCombiners);

on("click", "[data-tick-all]", (button) => {
  const boxes = [...button.closest("fieldset").querySelectorAll("input")];
  const tick = boxes.some((box) => !box.checked);
  for (const box of boxes) box.checked = tick;
  offerCombiners(button.form);
});

// Selecting lines of a concordance, and a target in its context

let lastTicked;

function countTicked(form) {
  const count = form.elements.all?.checked ? "All" : form.querySelectorAll("[name=instances]:checked").length;
  form.querySelector("[data-ticked]").textContent = count ? `${count} selected` : "";
}

onShow("[data-ticked]", (status) => countTicked(status.closest("form")));

on("click", "[data-selection] [type=checkbox]", (box, event) => {
  const lines = [...box.form.querySelectorAll("[name=instances]")];
  const ends = [lines.indexOf(lastTicked), lines.indexOf(box)].sort((a, b) => a - b);
  const range = event.shiftKey && ends[0] >= 0 ? lines.slice(ends[0], ends[1] + 1) : [];
  for (const line of "tickPage" in box.dataset ? lines : range) line.checked = box.checked;
  lastTicked = box;
  countTicked(box.form);
});

on("select", "[data-offsets]", ({ form, value, selectionStart, selectionEnd }) => {
  // The server counts code points, and the browser UTF-16 units.
  form.elements.start.value = [...value.slice(0, selectionStart)].length;
  form.elements.end.value = [...value.slice(0, selectionEnd)].length;
});

// Dropping files and folders

async function* filesUnder(entry) {
  if (entry.isFile) return yield [entry.fullPath.slice(1), await new Promise((done, fail) => entry.file(done, fail))];
  const reader = entry.createReader();
  for (let batch; (batch = await new Promise((done, fail) => reader.readEntries(done, fail))).length; ) {
    for (const child of batch) yield* filesUnder(child);
  }
}

function forgetFiles(form) {
  form.querySelectorAll("[name=paths]").forEach((path) => path.remove());
  form.reset();
}

function send(form) {
  const count = form.elements.files.files.length;
  if (!count) return;
  // A browser shows no reply that comes before it has sent everything, so the server's refusal would go unseen.
  if ([...form.elements.files.files].reduce((sum, file) => sum + file.size, 0) > Number(form.dataset.most)) {
    form.querySelector("[data-status]").textContent = form.dataset.refusal;
    return forgetFiles(form);
  }
  form.querySelector("[data-status]").textContent = `Sending and reading ${count} file${count > 1 ? "s" : ""}…`;
  form.submit();
}

// Back may bring the form as it was sent, and the next files would then get the earlier ones' names.
for (const form of document.querySelectorAll("[data-drop]")) {
  const status = form.querySelector("[data-status]");
  const invitation = status.textContent;
  addEventListener("pageshow", ({ persisted }) => {
    if (!persisted) return;
    forgetFiles(form);
    form.classList.remove("over");
    status.textContent = invitation;
  });
}

on("change", "[data-drop]", send);
on("dragleave", "[data-drop]", (form) => form.classList.remove("over"));
on("dragover", "[data-drop]", (form, event) => {
  event.preventDefault();
  form.classList.add("over");
});
on("drop", "[data-drop]", async (form, event) => {
  event.preventDefault();
  const dropped = [...event.dataTransfer.items].map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  const chosen = new DataTransfer();
  for (const [entry, loose] of dropped) {
    for await (const [path, file] of entry ? filesUnder(entry) : loose ? [[loose.name, loose]] : []) {
      chosen.items.add(file);
      form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "paths", value: path }));
    }
  }
  form.elements.files.files = chosen.files;
  send(form);
});
