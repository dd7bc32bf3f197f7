// The search that stands for a menu of thousands of words. It builds on pages.js.
"use strict";

const WORD_SEARCH = "input[data-words]";

// The best matches first. A search that the server does not answer finds nothing, and says so.
async function matchingWords(field) {
  const reply = await fetch(`${field.dataset.words}?${new URLSearchParams({ search: field.value })}`).catch(() => null);
  const found = reply?.ok && !reply.redirected ? (await reply.json()).words : null;
  warn(found ? "" : "The words can't be searched. Reload the page.");
  return found ?? [];
}

async function suggestWords(field) {
  const typed = field.value;
  const words = await matchingWords(field);
  if (field.value === typed) field.list.replaceChildren(...words.map((word) => new Option(word)));
}

// What was typed becomes a word's whole name: "bank" is bank.n. Resolves to whether there is such a word.
async function completeWord(field) {
  if (!field.value) return true;
  const words = await matchingWords(field);
  if (!words.length) {
    field.setCustomValidity("The corpus has no such word.");
    return field.reportValidity();
  }
  if (!words.includes(field.value)) field.value = words[0];
  return true;
}

// Where several words are chosen, each becomes a ticked box.
function tickWord(field) {
  const holder = document.getElementById(field.dataset.ticks);
  let box = [...holder.querySelectorAll("input")].find((each) => each.value === field.value);
  if (!box) {
    box = Object.assign(document.createElement("input"), { type: "checkbox", name: "words", value: field.value });
    holder.appendChild(document.createElement("label")).append(box, ` ${field.value}`);
  }
  box.checked = true;
  field.value = "";
  box.dispatchEvent(new Event("input", { bubbles: true }));
}

function takeWord(field) {
  if (field.dataset.ticks) return field.value && tickWord(field);
  field.dispatchEvent(new Event("wordchosen", { bubbles: true }));
}

on("focusin", WORD_SEARCH, suggestWords);

on("input", WORD_SEARCH, (field, event) => {
  field.setCustomValidity("");
  const isPicked = (event.inputType ?? "insertReplacementText") === "insertReplacementText";
  if (isPicked) takeWord(field);
  else suggestWords(field);
});

on("keydown", WORD_SEARCH, async (field, event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  if (await completeWord(field)) takeWord(field);
});

// Another control may send the form while a name is half typed.
on("submit", `form:has(${WORD_SEARCH}[name])`, async (form, event) => {
  const field = form.querySelector(WORD_SEARCH);
  const known = ["", field.defaultValue, field.dataset.chosen];
  if (known.includes(field.value)) return;
  event.preventDefault();
  if (!(await completeWord(field))) return;
  field.dataset.chosen = field.value;
  form.requestSubmit(event.submitter);
});

on("wordchosen", WORD_SEARCH, (field) => {
  field.dataset.chosen = field.value;
  if ("live" in field.form.dataset) applyFilter(field);
});
