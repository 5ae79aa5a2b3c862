// Building the page. Strings become text nodes here, so nothing from a document is ever markup.

export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat(2).filter((child) => child || child === 0);

/** `el("li.row", {title: "…", onclick}, child, …)`. False and null children are left out. */
export function el(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (value != null) element.setAttribute(name, value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...present(children));
  return element;
}

export function icon(name) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const use = document.createElementNS(svg.namespaceURI, "use");
  use.setAttribute("href", `#i-${name}`);
  svg.setAttribute("aria-hidden", "true");
  svg.append(use);
  return svg;
}

/** An empty or error state. Giving `retry` makes it an error. */
export function notice(heading, explanation, retry) {
  return el(
    retry ? "div.notice.failed" : "div.notice",
    { role: retry ? "alert" : "status" },
    retry && icon("alert"),
    el("h2", {}, heading),
    el("p", {}, withCommands(explanation)),
    retry && el("button", { onclick: retry }, "Try again"),
  );
}

const withCommands = (text) =>
  text.split("`").map((part, i) => (i % 2 ? el("code", {}, part) : part));

let toastTimer;

export function toast(message, { failed = false } = {}) {
  const box = byId("toast");
  fill(box, el(failed ? "p.failed" : "p", {}, icon(failed ? "alert" : "check"), message));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(box), failed ? 10000 : 2500);
}

/** Tell a screen reader what a sighted reader has just seen. */
export const announce = (message) => fill(byId("announcer"), message);

export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** A model is never certain, so rounding must not say that it is. */
export function percent(score) {
  return score < 0.005 ? "<1%" : `${Math.min(99, Math.round(score * 100))}%`;
}
