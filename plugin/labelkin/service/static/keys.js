// Keyboard shortcuts, and the dialog that lists them.

import { byId, el, fill } from "./dom.js";

const LETTERS_OFF = "labelkin-letter-keys-off";
const SYMBOLS = {
  ArrowDown: "↓",
  ArrowUp: "↑",
  ArrowLeft: "←",
  ArrowRight: "→",
  " ": "Space",
  Escape: "Esc",
};

function shortcutsOf(edit, commands, { reviewing, ready, queued }) {
  const decideAndMove = (decision) => () => {
    edit.decide(decision);
    edit.move(1);
  };
  return [
    {
      keys: ["ArrowDown", "j"],
      does: "Next label",
      run: () => edit.move(1),
      when: ready,
      repeats: true,
    },
    {
      keys: ["ArrowUp", "k"],
      does: "Previous label",
      run: () => edit.move(-1),
      when: ready,
      repeats: true,
    },
    { keys: ["a"], does: "Accept, and move on", run: decideAndMove("accepted"), when: ready },
    { keys: ["r"], does: "Reject, and move on", run: decideAndMove("rejected"), when: ready },
    { keys: [" "], does: "Keep or drop", run: edit.toggle, when: ready },
    { keys: ["b"], does: "Swap for a broader label", run: edit.broader, when: ready },
    { keys: ["n"], does: "Swap for a narrower label", run: edit.narrower, when: ready },
    { keys: ["/"], does: "Add a label", run: edit.complete, when: ready },
    { keys: ["u"], does: "Undo", run: edit.undo, when: ready },
    { keys: ["Enter"], does: "Show the evidence", run: edit.inspect, when: ready },
    { keys: ["Escape"], does: "Back to the labels", run: edit.closeDetails, when: ready },
    { keys: ["s"], does: "Save, and go on", run: commands.save, when: ready },
    { keys: ["ArrowRight"], does: "Next document", run: commands.next, when: queued },
    { keys: ["ArrowLeft"], does: "Previous document", run: commands.previous, when: queued },
    { keys: ["g"], does: "Go to a document", run: commands.position, when: queued },
    { keys: ["e"], does: "Export", run: commands["show-export"], when: ready },
    { keys: ["t"], does: "New text", run: commands["new-text"], when: reviewing },
    { keys: ["o"], does: "Open a file", run: commands["open-file"], when: reviewing },
    { keys: ["?"], does: "This list", run: commands["show-keys"], when: () => true },
  ];
}

/** `states` say whether a document is in view, has its labels, and is part of a queue. */
export function listen(edit, commands, states) {
  const shortcuts = shortcutsOf(edit, commands, states);
  const keyOf = (key) =>
    el("kbd", {}, SYMBOLS[key] ?? (key.length === 1 ? key.toUpperCase() : key));
  fill(
    byId("key-list"),
    shortcuts.map(({ keys, does }) =>
      el("div", {}, el("dt", {}, does), el("dd", {}, keys.map(keyOf))),
    ),
  );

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
  if (ctrlKey || metaKey || altKey || target.closest("input, textarea, select, dialog"))
    return true;
  if ([" ", "Enter"].includes(key) && target.closest("button")) return true;
  return [" ", "ArrowUp", "ArrowDown"].includes(key) && target.matches("#document, #details");
}
