// One dialog for every choice from a list: a label to add, a relative to swap for, a document.

import { byId, el, fill } from "./dom.js";

const MOST_SHOWN = 100;

/**
 * Resolves to the chosen item, or to undefined. `search(typed)` gives items, each with a `name`
 * and perhaps a `detail` and an `aside`; `empty(typed)` says why there are none.
 */
export function pick({ title, placeholder, search, empty, startAt = () => 0 }) {
  const [dialog, input, list, note] = [
    "picker",
    "picker-input",
    "picker-options",
    "picker-note",
  ].map(byId);
  const { promise, resolve } = Promise.withResolvers();
  let items = [];
  let active = 0;
  let searching;

  function activate(position) {
    active = position;
    [...list.children].forEach((option, i) => (option.ariaSelected = i === active));
    input.setAttribute("aria-activedescendant", items.length ? `option-${active}` : "");
    list.children[active]?.scrollIntoView({ block: "nearest" });
  }

  function finish(item) {
    dialog.close();
    resolve(item);
  }

  async function update() {
    const typed = input.value;
    let found = [];
    let remark = empty(typed);
    try {
      found = await search(typed);
    } catch (error) {
      remark = error.message;
    }
    if (typed !== input.value) return;
    const start = typed ? 0 : startAt();
    const first = Math.max(0, Math.min(start - MOST_SHOWN / 2, found.length - MOST_SHOWN));
    items = found.slice(first, first + MOST_SHOWN);
    fill(
      list,
      items.map((item, i) => optionOf(item, i, () => finish(item))),
    );
    fill(note, items.length ? items.length < found.length && "Type to find the others." : remark);
    activate(start - first);
  }

  input.oninput = () => (searching = update());
  input.onkeydown = async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || !(step || event.key === "Enter")) return;
    event.preventDefault();
    await searching; // A quick typist's Enter means the answer to what was typed last.
    if (!items.length) return;
    if (step) activate((active + step + items.length) % items.length);
    else finish(items[active]);
  };
  // The event comes late, by when the dialog may be open for the next choice.
  dialog.onclose = () => dialog.open || resolve(undefined);
  fill(byId("picker-title"), title);
  fill(list);
  Object.assign(input, { value: "", placeholder });
  dialog.showModal();
  searching = update();
  return promise;
}

/** A `search` over items that are all at hand. */
export function among(items) {
  return (typed) => {
    const words = typed.toLowerCase().split(/\s+/);
    const fits = (item) =>
      words.every((word) =>
        `${item.name} ${item.detail} ${item.aside}`.toLowerCase().includes(word),
      );
    return items.filter(fits);
  };
}

function optionOf({ name, detail, aside }, position, onclick) {
  return el(
    "div",
    { role: "option", id: `option-${position}`, onclick },
    el("span", {}, el("bdi", {}, name), detail && el("small", {}, detail)),
    aside && el("span.aside", {}, aside),
  );
}
