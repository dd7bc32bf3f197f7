// A word's map: reading a point, and choosing points. A choice goes into the address, so Back and reload keep it.
"use strict";

const MOST_CORNERS = 100;
const REACH = 30; // how near a point the pointer must be, in the picture's units

function setUpMap(map) {
  const [picture, lasso, ring, tip] = ["svg", ".lasso", ".pointed", ".tip"].map((selector) => map.querySelector(selector));
  const { width, height } = picture.viewBox.baseVal;
  const dots = [...picture.querySelectorAll("[data-use]")].map((dot) => ({ ...dot.dataset, x: +dot.getAttribute("cx"), y: +dot.getAttribute("cy") }));
  const sentences = new Map();
  const chosenArea = lasso.getAttribute("points");
  let pointed, waiting, corners;

  function placeOf(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(picture.getScreenCTM().inverse());
    return [Math.round(Math.min(Math.max(x, 0), width)), Math.round(Math.min(Math.max(y, 0), height))];
  }

  function dotNear([x, y]) {
    const distance = (dot) => Math.hypot(dot.x - x, dot.y - y);
    const nearest = dots.reduce((best, dot) => (distance(dot) < distance(best) ? dot : best));
    return distance(nearest) < REACH ? nearest : undefined;
  }

  function choose(name, value) {
    const address = new URL(location);
    for (const each of ["cluster", "area", "page"]) address.searchParams.delete(each);
    if (value) address.searchParams.set(name, value);
    address.hash = value ? "chosen" : "";
    location.assign(address);
  }

  // Reading

  function pointAt(dot) {
    pointed = dot;
    tip.hidden = true;
    clearTimeout(waiting);
    ring.setAttribute("visibility", dot ? "visible" : "hidden");
    if (!dot) return;
    ring.setAttribute("cx", dot.x);
    ring.setAttribute("cy", dot.y);
  }

  async function showSentence(dot) {
    if (!sentences.has(dot.use)) {
      const reply = await fetch(map.dataset.sentence.replace("/0/", `/${dot.use}/`)).catch(() => null);
      if (!reply?.ok || reply.redirected) return warn("The sentence can't be fetched. Reload the page.");
      sentences.set(dot.use, await reply.text());
      warn("");
    }
    if (dot !== pointed) return;
    tip.innerHTML = sentences.get(dot.use);
    tip.hidden = false;
    const scale = map.clientWidth / width;
    const left = Math.min(Math.max(dot.x * scale - tip.offsetWidth / 2, 0), map.clientWidth - tip.offsetWidth);
    const top = dot.y > height / 2 ? dot.y * scale - tip.offsetHeight - 14 : dot.y * scale + 14;
    Object.assign(tip.style, { left: `${left}px`, top: `${top}px` });
  }

  function read(event) {
    const dot = dotNear(placeOf(event));
    if (dot === pointed) return;
    pointAt(dot);
    if (dot) waiting = setTimeout(showSentence, sentences.has(dot.use) ? 0 : 60, dot);
  }

  // Choosing. A finger scrolls the page instead of drawing, and its tap chooses a cluster.

  function stopDrawing() {
    corners = undefined;
    lasso.setAttribute("points", chosenArea);
  }

  picture.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    corners = [placeOf(event)];
    picture.setPointerCapture(event.pointerId);
  });

  picture.addEventListener("pointermove", (event) => {
    if (!corners) return read(event);
    const [[x, y], [lastX, lastY]] = [placeOf(event), corners.at(-1)];
    if (event.pointerType === "touch" || Math.hypot(x - lastX, y - lastY) < 8) return;
    pointAt(undefined);
    corners.push([x, y]);
    lasso.setAttribute("points", corners.join(" "));
  });

  picture.addEventListener("pointerup", (event) => {
    if (!corners) return;
    const drawn = corners;
    corners = undefined;
    if (drawn.length < 3) return choose("cluster", dotNear(placeOf(event))?.cluster);
    const step = Math.ceil(drawn.length / MOST_CORNERS);
    choose("area", drawn.filter((_, place) => place % step === 0).join(","));
  });

  picture.addEventListener("pointercancel", stopDrawing);
  picture.addEventListener("pointerleave", () => pointAt(undefined));
  addEventListener("keydown", ({ key }) => key === "Escape" && (stopDrawing(), pointAt(undefined)));
  addEventListener("pageshow", stopDrawing);

  // The lists beside the map point back into it.

  const outlines = [...picture.querySelectorAll(".outline")];
  const light = (number) => outlines.forEach((outline, place) => outline.classList.toggle("lit", place + 1 === +number));
  for (const type of ["pointerover", "focusin"]) {
    on(type, "body", (_, { target }) => light(target.closest("[data-lights]")?.dataset.lights));
    on(type, "[data-points-to]", (line) => pointAt(dots.find((dot) => dot.use === line.dataset.pointsTo)));
  }
  on("pointerout", "[data-points-to]", () => pointAt(undefined));
}

document.querySelectorAll("[data-map]").forEach(setUpMap);

// The name and definition are only for a new sense.

function offerNaming(menu) {
  for (const label of menu.form.querySelectorAll("[data-new]")) label.hidden = label.control.disabled = Boolean(menu.value);
  (menu.form.elements.new_sense ?? menu).required = true;
}

on("change", "#chosen [name=senses]", offerNaming);
onShow("#chosen [name=senses]", offerNaming);

// Someone who clears this page is about to pick single lines, and does not mean those that they haven't seen.

on("change", "#chosen [data-tick-page]", ({ checked, form }) => {
  if (!checked && form.elements.others) form.elements.others.checked = false;
});
