// What a reviewer can do to the labels of the document in view.

import * as api from "./api.js";
import { showDetails } from "./details.js";
import { announce, byId, count, toast } from "./dom.js";
import { focusChosen, showLabels } from "./label-list.js";
import { among, pick } from "./picker.js";
import { reveal, showText } from "./text-view.js";

// The widths at which layout.css turns the evidence into a sheet, and stacks the panes.
const detailsAreSheet = matchMedia("(max-width: 1099px)");
const panesAreStacked = matchMedia("(max-width: 719px)");

/** `changed` is called after each redraw. An answer that comes late changes only its own review. */
export function editor(changed) {
  let review;
  let collection;

  function draw() {
    showText(review, inspect);
    showLabels(review, collection, actions);
    showDetails(review, actions);
    if (!review.row(review.chosen)) byId("details").classList.remove("raised");
    describe(review, review.row(review.chosen));
    changed();
  }

  async function load() {
    const own = review;
    const hasText = (own.record.title + own.record.text).trim();
    own.phase = "loading";
    draw();
    try {
      own.receive(hasText ? await api.suggest(collection.name, own.record) : []);
      announce(`${count(own.kept.length, "label")} proposed`);
    } catch (error) {
      Object.assign(own, { phase: "failed", error: error.message });
      own.chosen ??= own.shown[0]?.id;
    }
    if (own !== review) return;
    draw();
    if (!document.querySelector("dialog[open]")) focusChosen();
  }

  /** Fetch, once, what the suggestions did not say about this row. */
  async function describe(own, row) {
    if (!row || row.isDescribed || row.isUnknown || own.phase === "loading") return;
    row.isDescribed = true;
    const [place, assessed] = await Promise.allSettled([
      api.lookUp(collection.name, row.id),
      row.evidence || own.phase === "failed"
        ? null
        : api.assess(collection.name, own.record, row.id),
    ]);
    if (assessed.value)
      Object.assign(row, { score: assessed.value.score, evidence: assessed.value.evidence });
    Object.assign(row, { place: place.value, placeError: place.reason?.message, isAssessed: true });
    if (own !== review) return;
    if (assessed.value) draw();
    else showDetails(review, actions);
  }

  function choose(id) {
    review.chosen = id;
    draw();
    focusChosen({ scroll: true });
    if (!panesAreStacked.matches) reveal();
  }

  function inspect(id = review.chosen) {
    if (!review.row(id)) return;
    review.chosen = id;
    draw();
    if (detailsAreSheet.matches) {
      byId("details").classList.add("raised");
      byId("details").focus({ preventScroll: true });
    } else {
      focusChosen({ scroll: true });
      reveal();
    }
  }

  function move(step) {
    const ids = review.shown.map((row) => row.id);
    const position = Math.max(0, Math.min(ids.length - 1, ids.indexOf(review.chosen) + step));
    if (ids.length) choose(ids[position]);
  }

  function decide(decision, id = review.chosen) {
    if (!review.row(id)) return;
    review.decide(id, decision);
    announce(`${review.row(id).name} ${decision}`);
    draw();
  }

  function add(label) {
    review.add(label);
    announce(`${label.name} added`);
    choose(label.id);
  }

  function swap(label) {
    announce(`${review.row(review.chosen).name} swapped for ${label.name}`);
    review.swap(review.chosen, label);
    choose(label.id);
  }

  async function swapFor(relatives, kind) {
    const row = review.row(review.chosen);
    if (!row) return;
    const label = await pick({
      title: `Swap ${row.name} for a ${kind} label`,
      placeholder: "Choose one, or type to narrow the list",
      search: async (typed) =>
        among((await api.lookUp(collection.name, row.id))[relatives].map(itemOf))(typed),
      empty: (typed) => (typed ? "None of them matches." : `There is no ${kind} label.`),
    });
    if (label) swap(label);
  }

  const actions = {
    move,
    decide,
    inspect,
    add,
    swap,
    retry: load,
    toggle(id = review.chosen) {
      if (!review.row(id)) return;
      review.chosen = id;
      decide(review.keeps(id) ? "rejected" : "accepted");
    },
    broader: () => swapFor("parents", "broader"),
    narrower: () => swapFor("children", "narrower"),
    async complete() {
      const label = await pick({
        title: "Add a label",
        placeholder: "A name, a synonym or an id",
        search: async (typed) =>
          typed.trim() ? (await api.complete(collection.name, typed)).map(itemOf) : [],
        empty: (typed) =>
          typed.trim() ? "No label matches." : "The first letters of any of its words will do.",
      });
      if (label) add(label);
    },
    undo() {
      if (!review.canUndo) return toast("Nothing to undo");
      review.undo();
      announce("Undone");
      choose(review.chosen);
    },
    showAll() {
      review.showsAll = true;
      draw();
      focusChosen();
    },
    reveal(mention) {
      if (detailsAreSheet.matches) actions.closeDetails();
      reveal(mention);
    },
    closeDetails() {
      byId("details").classList.remove("raised");
      focusChosen();
    },
    draw,
    open(next, itsCollection) {
      [review, collection] = [next, itsCollection];
      byId("label-scroll").scrollTop = 0;
      byId("details").classList.remove("raised");
      if (["new", "failed"].includes(review.phase)) return load();
      draw();
      focusChosen();
    },
  };
  return actions;
}

function itemOf({ id, name, synonym, assignable }) {
  const detail = [synonym, assignable === false && "not billable"].filter(Boolean).join("  ·  ");
  return { id, name, detail, aside: id === name ? "" : id };
}
