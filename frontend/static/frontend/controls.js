// Keeps what a page's controls show the same as what is used, also after Back. It builds on pages.js.
"use strict";

// Filters: forms that choose what their page lists

const FILTERS = "form[data-live], form:not([method], [action], [data-export])";

function applyFilter(field) {
  const dependent = field.form.elements[field.dataset.clears];
  if (dependent) dependent.disabled = true; // which leaves it out of the request
  field.form.requestSubmit();
  if (dependent) dependent.disabled = false;
}

on("change", "form[data-live] :is(select, [type=checkbox], [type=number])", applyFilter);

// After Back, a browser would show the choice that led away from the page, beside the results of the earlier one.
for (const form of document.querySelectorAll(FILTERS)) form.autocomplete = "off";
onShow(FILTERS, (form) => form.reset());

// Export: the Download button sends the form itself, and the curl line and the page's address follow each keystroke

function followExport(form) {
  const query = `?${new URLSearchParams([...new FormData(form)].filter(([, value]) => value))}`;
  const command = document.querySelector("#command pre");
  command.textContent = command.textContent.replace(/\?[^?]*'$/, `${query}'`);
  command.nextElementSibling.textContent = "Copy";
  if (form.checkValidity()) history.replaceState(null, "", query); // for a reload, and for "Put a new token"
}

on("input", "form[data-export]", followExport);
onShow("form[data-export]", followExport);

// Training: a preset fills in the options, and the form is kept in the page's history entry

function fill(form, values) {
  for (const field of form.elements) {
    if (!(field.name in values) || field.type === "submit") continue;
    const value = values[field.name];
    if (field.type === "checkbox" || field.type === "radio") field.checked = value === true || [value].flat().includes(field.value);
    else field.value = value ?? "";
  }
}

function followPreset(form) {
  const preset = form.querySelector("[name=preset]:checked");
  if (!preset) return;
  const usual = JSON.parse(preset.dataset.options);
  if (preset.value !== form.elements.options_of.value) fill(form, { ...usual, options_of: preset.value });
  const isChanged = differs(form, usual);
  form.querySelector("[data-estimate]").textContent = preset.dataset.time + (isChanged ? ", before your changes to it" : "");
}

function differs(form, values) {
  const sent = new FormData(form);
  const asSent = (value) => (typeof value === "boolean" ? (value ? ["on"] : []) : [value ?? ""].flat());
  return Object.entries(values).some(([name, value]) => String(sent.getAll(name).sort()) !== String(asSent(value).sort()));
}

// A browser restores only some of the fields that a script has set, so the whole form is remembered here.
function rememberLaunch(form) {
  const sent = new FormData(form);
  const names = [...form.elements].map((field) => field.name).filter((name) => name && name !== "csrfmiddlewaretoken");
  history.replaceState({ launch: Object.fromEntries(names.map((name) => [name, sent.getAll(name)])) }, "");
}

on("input", "form[data-launch]", (form) => {
  followPreset(form);
  rememberLaunch(form);
});

onShow("form[data-launch]", (form) => {
  if (history.state?.launch) fill(form, history.state.launch);
  followPreset(form);
});

// A new campaign: its preview is of the fields as Back has restored them

onShow("form#plan", (form) => form.dispatchEvent(new Event("input")));
