// The list of a word's senses on the screen: keys, ticks, arrows and search.

export class SenseList {
  #holder; #finder; #answer; #changed; #prefix = "";
  several = false;

  constructor(holder, finder, answer, changed) {
    [this.#holder, this.#finder, this.#answer, this.#changed] = [holder, finder, answer, changed];
    holder.addEventListener("click", (event) => {
      const option = event.target.closest(".option");
      if (option && event.detail < 2) this.#choose(option, event.shiftKey || event.ctrlKey || event.metaKey);
    });
    finder.addEventListener("input", () => this.#filter());
  }

  get #options() { return [...this.#holder.querySelectorAll(".option")]; }
  get #visible() { return this.#options.filter((option) => !option.parentElement.hidden); }
  get #search() { return this.#finder.firstElementChild; }
  get ticked() { return this.#options.filter((option) => option.getAttribute("aria-pressed") === "true"); }

  // The card's badges go to the senses that they name, and the senses that the card shows get their keys.
  show(list, card) {
    if (this.#holder.firstElementChild !== list) this.#holder.replaceChildren(...(list ? [list] : []));
    const [marks, chips] = ["[data-mark]", ".sides .sense"].map((selector) => [...card.querySelectorAll(selector)]);
    for (const chip of chips) chip.querySelector("kbd")?.remove(); // from an earlier list
    for (const option of this.#options) {
      const own = marks.filter((mark) => mark.dataset.mark === option.dataset.sense).map((mark) => mark.cloneNode(true));
      for (const mark of own) mark.hidden = false;
      option.querySelector(".marks").replaceChildren(...own);
      const named = chips.filter((chip) => chip.querySelector("b:first-child")?.textContent === option.dataset.sense);
      for (const chip of named) chip.prepend(option.querySelector("kbd").cloneNode(true));
    }
    this.clear();
  }

  clear() {
    for (const option of this.ticked) option.setAttribute("aria-pressed", false);
    [this.several, this.#search.value, this.#finder.hidden] = [false, "", true];
    this.#filter();
    this.#await("");
    this.#changed();
  }

  toggleSeveral() {
    if (this.several) return this.clear();
    this.several = true;
    this.#changed();
  }

  find() {
    this.#finder.hidden = false;
    this.#search.focus();
    this.#search.select();
  }

  // Returns whether the key was one of the list's.
  press(key) {
    const inSearch = document.activeElement === this.#search;
    const focused = this.#options.find((option) => option === document.activeElement);
    if (key === "ArrowDown" || key === "ArrowUp") return this.#move(focused, key === "ArrowDown" ? 1 : -1);
    if (inSearch) return key === "Enter" && this.#chooseFound();
    if (key === " " && focused) return this.#choose(focused, true);
    if (key === "Enter") return this.confirm() || (!!focused && this.#choose(focused));
    const [typed, begun] = [this.#prefix + key, !!this.#prefix];
    const matching = key.length === 1 ? this.#options.filter((option) => option.dataset.key.startsWith(typed)) : [];
    const whole = matching.find((option) => option.dataset.key === typed);
    this.#await(matching.length && !whole ? typed : "");
    if (whole) this.#choose(whole);
    return begun || matching.length > 0;
  }

  confirm() {
    if (!this.ticked.length) return false;
    this.#answer(this.ticked);
    return true;
  }

  #choose(option, adding = false) {
    this.several ||= adding;
    if (!this.several || option.dataset.key === "n") this.#answer([option]);
    else option.setAttribute("aria-pressed", !this.ticked.includes(option));
    this.#changed();
    return true;
  }

  #chooseFound() {
    const [first] = this.#visible;
    if (!first || !this.#search.value.trim()) return true;
    this.#search.value = "";
    this.#filter();
    first.focus();
    return this.#choose(first);
  }

  #move(from, step) {
    const options = this.#visible;
    options.at(from ? (options.indexOf(from) + step) % options.length : Math.min(step, 0))?.focus();
    return true;
  }

  #await(prefix) {
    this.#prefix = prefix;
    for (const option of this.#options) option.classList.toggle("dimmed", !option.dataset.key.startsWith(prefix));
  }

  // Examples are searched only if no definition matches.
  #filter() {
    const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
    const words = plain(this.#search.value).split(/\s+/);
    const matching = (part, begins) => this.#options.filter((option) => {
      const text = ` ${plain(option.querySelector(part).textContent)}`;
      return words.every((word) => text.includes(begins + word));
    });
    const found = [matching(".definition", " "), matching(".definition", ""), matching(".meaning", "")].find((some) => some.length);
    for (const option of this.#options) option.parentElement.hidden = !found?.includes(option);
  }
}
