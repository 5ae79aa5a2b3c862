// Keyboard shortcuts, and the dialog that lists them.

import { byId, el, fill } from "./dom.js";

const LETTERS_OFF = "labelkin-letter-keys-off";
const SYMBOLS = { ArrowDown: "↓", ArrowUp: "↑", ArrowLeft: "←", ArrowRight: "→", " ": "Space", Escape: "Esc" };

/** Each shortcut is `{keys, does, run, when}`. */
export function listen(shortcuts) {
  const keyOf = (key) => el("kbd", {}, SYMBOLS[key] ?? (key.length === 1 ? key.toUpperCase() : key));
  fill(byId("key-list"), shortcuts.map(({ keys, does }) => el("div", {}, el("dt", {}, does), el("dd", {}, keys.map(keyOf)))));

  const letters = byId("letter-keys");
  letters.checked = !localStorage.getItem(LETTERS_OFF);
  letters.onchange = () => localStorage.setItem(LETTERS_OFF, letters.checked ? "" : "yes");

  document.addEventListener("keydown", (event) => {
    const key = event.key?.length === 1 ? event.key.toLowerCase() : event.key;
    const shortcut = shortcuts.find(({ keys, when }) => keys.includes(key) && when());
    const isLetter = /^\S$/.test(key);
    if (!shortcut || belongsElsewhere(event) || (isLetter && !letters.checked)) return;
    event.preventDefault();
    // A key that is held down may move on, but must not decide or save again and again.
    if (!event.repeat || shortcut.repeats) shortcut.run();
  });
}

function belongsElsewhere({ key, target, ctrlKey, metaKey, altKey }) {
  if (ctrlKey || metaKey || altKey || target.closest("input, textarea, select, dialog")) return true;
  if ([" ", "Enter"].includes(key) && target.closest("button")) return true;
  return [" ", "ArrowUp", "ArrowDown"].includes(key) && target.matches("#document, #details");
}
