// What holds for every form that changes something. The server counts a repeat once anyway (frontend/submissions/).
"use strict";

// A pressed button shows that it is at work, and a second press does nothing. It is not disabled, which would drop its
// name from the request. It wakes again in case the page stays, as it does after a download or Stop.

const BUSY_FOR = 8_000;
const isPosted = (form) => form?.getAttribute("method")?.toLowerCase() === "post";
const wake = (button) => button.removeAttribute("aria-busy");

addEventListener("submit", (event) => {
  if (!event.submitter?.hasAttribute("aria-busy")) return;
  event.preventDefault();
  event.stopPropagation(); // nor is a confirmation asked for again
}, { capture: true });

addEventListener("submit", ({ target, submitter, defaultPrevented }) => {
  if (!submitter || defaultPrevented || !isPosted(target)) return;
  submitter.setAttribute("aria-busy", "true");
  setTimeout(wake, BUSY_FOR, submitter);
});

for (const type of ["pageshow", "input"]) addEventListener(type, () => document.querySelectorAll("button[aria-busy]").forEach(wake));

// Enter sends a form only once its fields are done with: not from a number, nor with more to type below.

const TYPED = "textarea, input:not([type=hidden], [type=checkbox], [type=radio], [type=file])";

addEventListener("keydown", (event) => {
  const field = event.target;
  if (event.key !== "Enter" || event.isComposing || !field.matches?.("input") || !isPosted(field.form)) return;
  if (field.form.querySelector("[type=password]:required")) return; // password managers press it in any field
  const typed = [...field.form.elements].filter((each) => each.matches(TYPED) && each.offsetParent);
  if (field.type === "number" || (typed.includes(field) && field !== typed.at(-1))) event.preventDefault();
});
