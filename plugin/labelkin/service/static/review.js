// One document's review: its rows of labels, and what the reviewer has decided about each.

const FIRST_SHOWN = 8;
const UNLIKELY_CHECK_TAG = 0.05;

/**
 * A row is a suggestion, plus its `origin`: "model", "file", "saved" (in an earlier sitting) or
 * "added". A label with no decision is kept if the cutoff selected it or the file had it.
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
  #saved = null;
  #checkTags;

  constructor(record, { checkTags, names, unknown, saved }) {
    this.record = record;
    this.#checkTags = checkTags;
    for (const [origin, ids] of [
      ["saved", saved],
      ["file", record.labels],
    ]) {
      for (const id of ids ?? []) {
        const name = names.get(id) ?? record.label_names?.[id] ?? id;
        this.#rows.set(id, { id, name, origin, isUnknown: unknown.has(id) });
      }
    }
    if (!saved) return;
    this.#saved = new Set([...saved, ...(record.labels ?? []).filter((id) => unknown.has(id))]);
    this.finish(this.#saved);
  }

  /** Ranked labels come first. Those that the model did not rank keep their order after them. */
  receive(suggestions) {
    const ranked = suggestions.map((each) => [
      each.id,
      { origin: "model", ...this.row(each.id), ...each },
    ]);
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
    if (this.#decisions.has(id)) return this.#decisions.get(id);
    if (!isProposed(this.row(id))) return "open";
    if (!this.#saved) return "proposed";
    return this.#saved.has(id) ? "accepted" : "rejected";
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
    const isPinned = (row) =>
      this.showsAll || this.#decisions.has(row.id) || row.id === this.chosen;
    const [tags, topics] = [true, false].map((wanted) =>
      this.rows.filter((row) => this.#checkTags.has(row.id) === wanted),
    );
    return {
      main: topics.filter(isFirm),
      checkTags: tags.filter(
        (row) => isFirm(row) || row.score >= UNLIKELY_CHECK_TAG || isPinned(row),
      ),
      others: topics
        .filter((row) => !isFirm(row))
        .filter((row, i) => i < FIRST_SHOWN || isPinned(row)),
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

  get result() {
    return this.#with(this.kept);
  }

  /** The result, less the file's labels that the vocabulary lacks: an export alone keeps those. */
  get storable() {
    return this.#with(this.kept.filter((row) => !row.isUnknown));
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

  /** The document with these labels, less whatever spoke of the labels that are gone. */
  #with(rows) {
    const labels = rows.map((row) => row.id);
    const { major = [], qualifiers = {}, spans = [], ...rest } = this.record;
    return {
      ...rest,
      labels,
      label_names: Object.fromEntries(rows.map((row) => [row.id, row.name])),
      major: major.filter((id) => labels.includes(id)),
      qualifiers: Object.fromEntries(
        Object.entries(qualifiers).filter(([id]) => labels.includes(id)),
      ),
      spans: spans.filter((span) => labels.includes(span.label)),
    };
  }

  #remember() {
    this.#history.push({ decisions: new Map(this.#decisions), chosen: this.chosen });
  }
}

const isProposed = (row) => (row.origin === "model" ? row.selected : row.origin !== "added");
