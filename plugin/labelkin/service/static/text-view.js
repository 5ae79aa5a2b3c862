// The document, with its mentions marked.

import { byId, el, fill } from "./dom.js";

const CONTEXT = 44;
const WORTH_MARKING = 0.05; // Below this score, a label's learned phrases are only noise.

let drawn = { review: null, mentions: -1 };
let marks = [];
let characters = {};

export function showText(review, choose) {
  const mentions = review.rows.flatMap((row) =>
    (row.evidence?.mentions ?? [])
      .filter((mention) => !mention.learned || row.score >= WORTH_MARKING || row.origin !== "model")
      .map((mention) => ({ ...mention, label: row.id })),
  );
  if (drawn.review !== review) byId("document").scrollTop = 0;
  if (drawn.review !== review || drawn.mentions !== mentions.length) draw(review, mentions, choose);
  drawn = { review, mentions: mentions.length };
  const shown = new Set(review.shown.map((row) => row.id));
  for (const { element, labels } of marks) {
    element.classList.toggle("chosen", labels.includes(review.chosen));
    element.classList.toggle(
      "kept",
      labels.some((id) => review.keeps(id)),
    );
    element.classList.toggle(
      "listed",
      labels.some((id) => shown.has(id)),
    );
  }
}

/** Scroll to the chosen label's first mention, or to the given one. */
export function reveal(mention) {
  const covers = ({ field, start }) => field === mention.field && start === mention.start;
  const found = mention ? marks.find(covers)?.element : document.querySelector("mark.chosen");
  found?.scrollIntoView({ block: mention ? "center" : "nearest" });
}

/** The words before and after a mention, cut at spaces. */
export function contextOf({ field, start, end }) {
  const all = characters[field] ?? [];
  const before = all.slice(Math.max(0, start - CONTEXT), start).join("");
  const after = all.slice(end, end + CONTEXT).join("");
  return [
    start > CONTEXT ? before.replace(/^\S*\s/, "…") : before,
    end + CONTEXT < all.length ? after.replace(/\s\S*$/, "…") : after,
  ];
}

function draw(review, mentions, choose) {
  const { id, title = "", text = "", journal, year, notes = [] } = review.record;
  // The service counts code points, and a JavaScript string counts UTF-16 units.
  characters = { title: Array.from(title), text: Array.from(text) };
  marks = [];
  const inField = (field) => mentions.filter((mention) => mention.field === field);
  const mark = (field, start, words, covering) => {
    const element = markOf(review, words, covering, choose);
    marks.push({ element, field, start, labels: covering.map((mention) => mention.label) });
    return element;
  };
  byId("document-title").replaceChildren(marked("title", inField("title"), [], mark));
  byId("document-text").replaceChildren(marked("text", inField("text"), notes, mark));
  byId("document-title").hidden = !title;
  byId("legend").hidden = !mentions.some((mention) => mention.marks.length);
  fill(byId("facts"), [id, journal, year].filter(Boolean).join("  ·  "));
}

/** Mentions overlap, so the text is cut wherever one starts or ends. */
function marked(field, mentions, notes, mark) {
  const all = characters[field];
  const starting = Map.groupBy(mentions, (mention) => mention.start);
  const headings = new Map(notes.map((note) => [note.start, note.name]));
  const cuts = new Set([
    0,
    all.length,
    ...headings.keys(),
    ...mentions.flatMap((m) => [m.start, m.end]),
  ]);
  const fragment = document.createDocumentFragment();
  let covering = [];
  [...cuts]
    .sort((a, b) => a - b)
    .forEach((start, i, sorted) => {
      if (headings.has(start)) fragment.append(el("h3", {}, headings.get(start)));
      if (i + 1 === sorted.length) return;
      covering = [...covering, ...(starting.get(start) ?? [])].filter((m) => m.end > start);
      const words = all.slice(start, sorted[i + 1]).join("");
      fragment.append(covering.length ? mark(field, start, words, covering) : words);
    });
  return fragment;
}

function markOf(review, words, covering, choose) {
  // The same words can be one label's name and a phrase that was learned for another.
  const namesFirst = covering.toSorted((a, b) => a.learned - b.learned);
  const labels = [...new Set(namesFirst.map((mention) => mention.label))];
  const flags = [...new Set(covering.flatMap((mention) => mention.marks))];
  const kind = flags.includes("negated") ? ".negated" : flags.length ? ".uncertain" : "";
  const names = labels.map((id) => review.row(id).name).join("; ");
  const title = flags.length ? `${names} (${flags.join(", ")})` : names;
  const onclick = () => choose(labels[(labels.indexOf(review.chosen) + 1) % labels.length]);
  return el(`mark${kind}`, { title, onclick }, words);
}
