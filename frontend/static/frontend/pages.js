// The little that the pages need beyond HTML and htmx.
"use strict";

const on = (type, selector, handle) =>
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });

on("change", "form[data-live] :is(select, [type=checkbox], [type=number])", (field) => {
  field.form.elements[field.dataset.clears]?.remove();
  field.form.requestSubmit();
});

on("submit", "form[data-confirm]", (form, event) => {
  if (!confirm(form.dataset.confirm)) event.preventDefault();
});

on("click", "[data-copy]", async (button) => {
  const text = button.previousElementSibling;
  getSelection().selectAllChildren(text);
  // There is no clipboard on a plain-HTTP host; the text is then left selected.
  await navigator.clipboard?.writeText(text.textContent);
  button.textContent = navigator.clipboard ? "Copied" : "Press Ctrl+C";
});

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
});

// Combining: offer only the combiners that the ticked systems' output allows.

function offerCombiners(form) {
  const lacking = [...form.querySelectorAll("[data-lacks]:checked")].flatMap((box) => box.dataset.lacks.split(" "));
  const menu = form.elements.combiner;
  for (const option of menu.options) {
    option.disabled = option.dataset.needs.split(" ").some((need) => need && lacking.includes(need));
  }
  if (menu.selectedOptions[0].disabled) menu.value = "vote";
}

on("change", "[data-lacks]", (box) => offerCombiners(box.form));

on("click", "[data-tick-all]", (button) => {
  const boxes = [...button.closest("fieldset").querySelectorAll("input")];
  const tick = boxes.some((box) => !box.checked);
  for (const box of boxes) box.checked = tick;
  offerCombiners(button.form);
});

// Dropping files and folders

async function* filesUnder(entry) {
  if (entry.isFile) return yield [entry.fullPath.slice(1), await new Promise((done, fail) => entry.file(done, fail))];
  const reader = entry.createReader();
  for (let batch; (batch = await new Promise((done, fail) => reader.readEntries(done, fail))).length; ) {
    for (const child of batch) yield* filesUnder(child);
  }
}

function send(form) {
  const count = form.elements.files.files.length;
  if (!count) return;
  form.querySelector("[data-status]").textContent = `Sending and reading ${count} file${count > 1 ? "s" : ""}…`;
  form.submit();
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
