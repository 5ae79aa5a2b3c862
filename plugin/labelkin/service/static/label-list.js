// The ranked labels. The list is one tab stop: the arrow keys move within it.

import { byId, count, el, fill, icon, notice, percent } from "./dom.js";

const GROUPS = { main: "Labels", checkTags: "Check tags", others: "Less likely" };
const ORIGINS = { file: "in the file", added: "added" };
const SKELETON_WIDTHS = [62, 48, 70, 40, 56, 66, 44];

export function showLabels(review, collection, actions) {
  const list = byId("label-list");
  const hadFocus = list.contains(document.activeElement);
  const isLoading = review.phase === "loading";
  const groups = isLoading ? [] : Object.entries(review.groups).filter(([, rows]) => rows.length);
  fill(
    list,
    groups.map(([kind, rows]) =>
      group(
        kind,
        rows.map((row) => option(review, row, collection, actions)),
      ),
    ),
  );
  list.hidden = groups.length === 0;
  byId("labels").ariaBusy = isLoading;
  fill(byId("label-notice"), isLoading ? skeleton() : noticeFor(review, actions));
  const hidden = isLoading ? 0 : review.rows.length - review.shown.length;
  fill(byId("more"), `Show ${hidden} more`).hidden = hidden === 0;
  fill(byId("tally"), !isLoading && count(review.kept.length, "label"));
  byId("undo").hidden = !review.canUndo;
  if (hadFocus) focusChosen();
}

export function focusChosen({ scroll = false } = {}) {
  const row = byId("label-list").querySelector(".chosen");
  row?.focus({ preventScroll: true });
  if (scroll) row?.scrollIntoView({ block: "nearest" });
}

function group(kind, options) {
  const heading = el("div.heading", { "aria-hidden": "true" }, GROUPS[kind]);
  return el(`div.group.${kind}`, { role: "group", "aria-label": GROUPS[kind] }, heading, options);
}

function option(review, row, collection, actions) {
  const state = review.state(row.id);
  const isChosen = row.id === review.chosen;
  const mentions = row.evidence?.mentions ?? [];
  const isDenied = mentions.length > 0 && mentions.every(({ marks }) => marks.includes("negated"));
  const clashes =
    review.keeps(row.id) && row.conflicts?.some((id) => review.row(id) && review.keeps(id));
  const toggle = (event) => {
    event.stopPropagation();
    actions.toggle(row.id);
  };
  return el(
    `div.row.${state}${isChosen ? ".chosen" : ""}`,
    {
      role: "option",
      "aria-checked": review.keeps(row.id),
      tabindex: isChosen ? 0 : -1,
      "data-id": row.id,
      onclick: () => actions.inspect(row.id),
    },
    el("span.tick", { onclick: toggle }, icon(state === "rejected" ? "cross" : "check")),
    el(
      "span.name",
      {},
      collection.system?.startsWith("icd") && [el("span.code", {}, row.id), " "],
      el("bdi", {}, row.name),
      ORIGINS[row.origin] && [" ", el("span.badge", {}, ORIGINS[row.origin])],
      row.isUnknown && [" ", el("span.badge.warning", {}, "not in the vocabulary")],
      isDenied && [" ", el("span.badge.warning", {}, "negated")],
      clashes && [" ", el("span.badge.warning", {}, "conflict")],
    ),
    row.score != null && [
      el("span.meter", { "--part": row.score }),
      el("span.score", {}, percent(row.score)),
    ],
  );
}

function noticeFor(review, actions) {
  if (review.phase === "failed") return notice("No suggestions", review.error, actions.retry);
  if (review.rows.some((row) => row.selected || row.origin !== "model")) return null;
  return review.rows.length
    ? notice("No label is likely enough", "Look through the less likely ones, or add your own.")
    : notice(
        "Nothing to suggest",
        "There is too little text to go on. You can add labels yourself.",
      );
}

function skeleton() {
  const bars = SKELETON_WIDTHS.map((width) => el("div", { "--width": `${width}%` }));
  return el("div.skeleton", { role: "status", "aria-label": "Finding labels" }, bars);
}
