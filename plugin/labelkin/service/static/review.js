// One document's review: its rows of labels, and what the reviewer has decided about each.

const FIRST_SHOWN = 8;
const UNLIKELY_CHECK_TAG = 0.05;

/**
 * A row is a suggestion, plus `origin` ("model", "file" or "added"). A label with no decision
 * is kept if the cutoff selected it or the file had it.
 */
export class Review {
  phase = "new"; // Then "loading", and "ready" or "failed".
  error = "";
  chosen = null;
  showsAll = false;
  #rows = new Map();
  #decisions = new Map();
  #history = [];
  #finishedWith = null;
  #checkTags;

  constructor(record, checkTags) {
    this.record = record;
    this.#checkTags = checkTags;
    for (const id of record.labels ?? []) {
      const name = record.label_names?.[id] ?? id;
      this.#rows.set(id, { id, name, origin: "file" });
    }
  }

  /** Ranked labels come first. Those that the model did not rank keep their order after them. */
  receive(suggestions) {
    const ranked = suggestions.map((each) => [each.id, { origin: "model", ...this.row(each.id), ...each }]);
    const rows = new Map(ranked);
    for (const [id, row] of this.#rows) if (!rows.has(id)) rows.set(id, row);
    this.#rows = rows;
    this.phase = "ready";
    this.chosen ??= this.shown[0]?.id ?? null;
  }

  row(id) {
    return this.#rows.get(id);
  }

  get rows() {
    return [...this.#rows.values()];
  }

  /** "accepted", "rejected", "proposed" (kept unless rejected) or "open". */
  state(id) {
    return this.#decisions.get(id) ?? (isProposed(this.row(id)) ? "proposed" : "open");
  }

  keeps(id) {
    return ["accepted", "proposed"].includes(this.state(id));
  }

  get kept() {
    return this.rows.filter((row) => this.keeps(row.id));
  }

  /** A row stays in its group whatever is decided, so that nothing moves under the pointer. */
  get groups() {
    const isFirm = (row) => isProposed(row) || row.origin === "added";
    const isPinned = (row) => this.showsAll || this.#decisions.has(row.id) || row.id === this.chosen;
    const [tags, topics] = [true, false].map((wanted) =>
      this.rows.filter((row) => this.#checkTags.has(row.id) === wanted),
    );
    return {
      main: topics.filter(isFirm),
      checkTags: tags.filter((row) => isFirm(row) || row.score >= UNLIKELY_CHECK_TAG || isPinned(row)),
      others: topics.filter((row) => !isFirm(row)).filter((row, i) => i < FIRST_SHOWN || isPinned(row)),
    };
  }

  get shown() {
    return Object.values(this.groups).flat();
  }

  decide(id, decision) {
    this.#remember();
    this.#decisions.set(id, decision);
  }

  add({ id, name }) {
    this.#remember();
    if (!this.row(id)) this.#rows.set(id, { id, name, origin: "added" });
    this.#decisions.set(id, "accepted");
    this.chosen = id;
  }

  swap(oldId, label) {
    const isNew = !this.row(label.id);
    this.add(label);
    this.#decisions.set(oldId, "rejected");
    if (!isNew) return;
    const entries = [...this.#rows];
    const added = entries.pop();
    entries.splice(entries.findIndex(([id]) => id === oldId) + 1, 0, added);
    this.#rows = new Map(entries);
  }

  get canUndo() {
    return this.#history.length > 0;
  }

  undo() {
    if (!this.canUndo) return;
    ({ decisions: this.#decisions, chosen: this.chosen } = this.#history.pop());
    for (const { id, origin } of this.rows) {
      if (origin === "added" && !this.#decisions.has(id)) this.#rows.delete(id);
    }
  }

  /** The document with its final labels, less whatever spoke of the labels that are gone. */
  get result() {
    const labels = this.kept.map((row) => row.id);
    const { major = [], qualifiers = {}, spans = [], ...rest } = this.record;
    return {
      ...rest,
      labels,
      label_names: Object.fromEntries(this.kept.map((row) => [row.id, row.name])),
      major: major.filter((id) => labels.includes(id)),
      qualifiers: Object.fromEntries(Object.entries(qualifiers).filter(([id]) => labels.includes(id))),
      spans: spans.filter((span) => labels.includes(span.label)),
    };
  }

  finish(labels) {
    this.#finishedWith = [...labels].sort().join("\n");
  }

  get isFinished() {
    return this.isTouched && this.#finishedWith === this.result.labels.sort().join("\n");
  }

  /** Whether the reviewer has had a say. A document that was only looked at is not reviewed. */
  get isTouched() {
    return this.canUndo || this.#finishedWith !== null;
  }

  #remember() {
    this.#history.push({ decisions: new Map(this.#decisions), chosen: this.chosen });
  }
}

const isProposed = (row) => row.origin === "file" || (row.origin === "model" && row.selected);
