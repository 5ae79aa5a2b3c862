// Which screen is in view, and the ones that only wait, stop or ask for the token.

import { byId, fill, notice } from "./dom.js";

const SCREENS = ["waiting", "stopped", "sign-in", "start", "unread", "review"];

export let screen = "waiting";

export function show(next) {
  screen = next;
  for (const id of SCREENS) byId(id).hidden = id !== next;
  byId("collection").hidden = !["start", "review"].includes(next);
  for (const id of ["new-text", "open-file", "show-export"]) byId(id).hidden = next !== "review";
}

export function wait(words) {
  fill(byId("waiting-for"), words);
  show("waiting");
}

export function stop(...explanation) {
  fill(byId("stopped"), notice(...explanation));
  show("stopped");
}

export function askForToken(wasRefused) {
  const before = screen;
  document.querySelector("dialog[open]")?.close();
  fill(byId("token-error"), wasRefused && "That token was not accepted.");
  show("sign-in");
  byId("token").select();
  return new Promise((resolve) => {
    byId("token-form").onsubmit = (event) => {
      event.preventDefault();
      const token = byId("token").value.trim();
      if (!/^[ -~]+$/.test(token))
        return fill(byId("token-error"), "A token has only plain letters, digits and signs.");
      show(before);
      resolve(token);
    };
  });
}
