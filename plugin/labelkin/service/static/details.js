// The chosen label: its evidence, its place in the hierarchy, and its relatives.

import { byId, count, el, fill, icon, notice, percent } from "./dom.js";
import { contextOf } from "./text-view.js";

const MENTIONS_SHOWN = 3;
const CHILDREN_SHOWN = 6;
const SMALLEST_SHARE = 0.02;
const SOURCES = {
  association: "Associated words",
  classifiers: "Wording",
  cooccurrence: "Other labels",
  neighbours: "Similar documents",
  priors: "Usual frequency",
  random_indexing: "Overall meaning",
  spans: "Coders’ phrases",
};

let drawnFor = null;

/** A row's `place` is its look-up in the vocabulary; until that arrives, the rest is shown. */
export function showDetails(review, actions) {
  const panel = byId("details");
  const row = review.phase === "loading" ? null : review.row(review.chosen);
  const focused = panel.contains(document.activeElement) && document.activeElement;
  if (row !== drawnFor) panel.scrollTop = 0;
  drawnFor = row;
  if (row)
    fill(panel, head(review, row, actions), evidence(row, actions), place(review, row, actions));
  else
    fill(
      panel,
      review.phase !== "loading" &&
        notice("No label chosen", "Choose one to see why it was suggested."),
    );
  if (focused && focused !== panel) (byId(focused.id) ?? panel).focus({ preventScroll: true });
}

const part = (heading, ...content) => el("section", {}, el("h3", {}, heading), content);

function head(review, row, actions) {
  const state = review.state(row.id);
  const decision = (id, words, symbol, key, wanted) =>
    el(
      `button.${id}`,
      { id, "aria-pressed": state === wanted, onclick: () => actions.decide(wanted) },
      icon(symbol),
      words,
      el("kbd", { "aria-hidden": "true" }, key),
    );
  const clashing = (row.conflicts ?? []).filter((id) => review.row(id) && review.keeps(id));
  const facts = [
    row.id !== row.name && row.id,
    row.place?.frequency > 0 && `on ${count(row.place.frequency, "document")}`,
  ];
  return el(
    "header",
    {},
    el("h2", { dir: "auto" }, row.name),
    row.score != null &&
      el(
        "span.probability",
        { title: "The probability that this label belongs" },
        percent(row.score),
      ),
    el(
      "button.quiet.square",
      { id: "close-details", "aria-label": "Close", onclick: actions.closeDetails },
      icon("cross"),
    ),
    el("p.facts", {}, facts.filter(Boolean).join("  ·  ")),
    row.place?.assignable === false &&
      el("p.problem", {}, "Not billable: choose a narrower label."),
    clashing.length > 0 &&
      el(
        "p.problem",
        {},
        `May not stand beside ${clashing.map((id) => review.row(id).name).join("; ")}.`,
      ),
    el(
      "div.decisions",
      {},
      decision("accept", "Accept", "check", "A", "accepted"),
      decision("reject", "Reject", "cross", "R", "rejected"),
    ),
  );
}

function evidence(row, actions) {
  if (row.isUnknown) {
    return part(
      "Not in the vocabulary",
      el(
        "p.faint",
        {},
        "If you keep it, it stays in the exported file, but it is not learned from.",
      ),
    );
  }
  if (!row.evidence) {
    const words = row.isAssessed ? "The model found no evidence for this label in the text." : "…";
    return part("Why", el("p.faint", {}, words));
  }
  const { mentions, neighbours, words, remarks, shares } = row.evidence;
  const weighty = Object.entries(shares).filter(([, share]) => Math.abs(share) >= SMALLEST_SHARE);
  return [
    part(
      "Why",
      el("ul.shares", {}, weighty.map(shareOf)),
      words.length > 0 && el("p.words", {}, "Telling words: ", el("span", {}, words.join(", "))),
      remarks.map((remark) => el("p.words", {}, remark)),
    ),
    mentions.length > 0 &&
      part(
        count(mentions.length, "mention"),
        el(
          "ul.mentions",
          {},
          mentions.slice(0, MENTIONS_SHOWN).map((mention) => mentionOf(mention, actions)),
        ),
      ),
    neighbours.length > 0 &&
      part("Similar documents that carry it", el("ul.neighbours", {}, neighbours.map(neighbourOf))),
  ];
}

function shareOf([source, share]) {
  const name = SOURCES[source] ?? source[0].toUpperCase() + source.slice(1).replaceAll("_", " ");
  return el(
    share < 0 ? "li.against" : "li",
    { title: share < 0 ? "This spoke against the label" : "This spoke for the label" },
    el("span", {}, name),
    el("span.meter", { "--part": Math.abs(share) }),
    el("span.score", {}, `${share < 0 ? "−" : "+"}${Math.round(Math.abs(share) * 100)}%`),
  );
}

function mentionOf(mention, actions) {
  const [before, after] = contextOf(mention);
  const where = mention.note ?? (mention.field === "title" && "title");
  return el(
    "li",
    {},
    el(
      "button",
      { title: "Show it in the text", onclick: () => actions.reveal(mention) },
      el("span", { dir: "auto" }, before, el("strong", {}, mention.text), after),
      where && [" ", el("span.badge", {}, where)],
      mention.learned && [
        " ",
        el("span.badge", { title: "Not a name of the label, but often found with it" }, "learned"),
      ],
      mention.marks
        .map((mark) => [
          " ",
          el(mark === "negated" ? "span.badge.warning" : "span.badge", {}, mark),
        ])
        .flat(),
    ),
  );
}

function neighbourOf({ id, title, similarity }) {
  const meaning = `Document ${id}, with ${Math.round(similarity * 100)}% of the nearest one’s similarity`;
  const aside = title ? id : `${Math.round(similarity * 100)}%`;
  return el(
    "li",
    { title: meaning },
    el("span", { dir: "auto" }, title || id),
    el("small", {}, aside),
  );
}

function place(review, row, actions) {
  if (row.placeError) return part("Hierarchy", el("p.faint", {}, row.placeError));
  if (!row.place) return null;
  const { path, parents, children, related } = row.place;
  const swap = (label, depth) =>
    el(
      "li",
      { "--depth": depth },
      el(
        "button",
        { "aria-label": `Swap for ${label.name}`, onclick: () => actions.swap(label) },
        el("bdi", {}, label.name),
        icon("swap"),
      ),
    );
  const lineage = path.slice(-3);
  const otherParents = parents.filter((parent) => parent.id !== path.at(-1)?.id);
  const more = children.length - CHILDREN_SHOWN;
  const addable = (label) => {
    const isKept = review.row(label.id) && review.keeps(label.id);
    const attributes = {
      "aria-label": `Add ${label.name}`,
      disabled: isKept ? "" : null,
      onclick: () => actions.add(label),
    };
    return el(
      "button.chip",
      attributes,
      icon(isKept ? "check" : "plus"),
      el("bdi", {}, label.name),
    );
  };
  return [
    parents.length + children.length > 0 &&
      part(
        "Hierarchy",
        el(
          "ul.tree",
          {},
          lineage.map(swap),
          el(
            "li.here",
            { "--depth": lineage.length, "aria-current": "true" },
            el("bdi", {}, row.name),
          ),
          children.slice(0, CHILDREN_SHOWN).map((child) => swap(child, lineage.length + 1)),
          more > 0 &&
            el(
              "li",
              { "--depth": lineage.length + 1 },
              el("button.link", { onclick: actions.narrower }, `${more} more…`),
            ),
        ),
        otherParents.length > 0 && [
          el("p.words", {}, "Also under"),
          el(
            "ul.tree",
            {},
            otherParents.map((parent) => swap(parent, 1)),
          ),
        ],
      ),
    related.length > 0 &&
      part("Related labels", el("div.chips", {}, related.slice(0, 6).map(addable))),
  ];
}
