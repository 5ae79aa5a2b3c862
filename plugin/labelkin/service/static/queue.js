// The documents under review: those of an uploaded file, or one pasted text.

import { byId, fill } from "./dom.js";
import { among, pick } from "./picker.js";
import { Review } from "./review.js";

export class Queue {
  #reviews = new Map();
  #exported = new Map();
  #labels;

  /** It starts at the first document that has no review from an earlier sitting. */
  constructor(
    collection,
    { docs, saved = {}, names = {}, unknown = [] },
    { files = [], options = {} } = {},
  ) {
    Object.assign(this, { collection, records: docs, files, options });
    this.#labels = {
      checkTags: new Set(collection.check_tags),
      names: new Map(Object.entries(names)),
      unknown: new Set(unknown),
    };
    for (const [position, labels] of Object.entries(saved)) {
      this.#reviews.set(+position, new Review(docs[position], { ...this.#labels, saved: labels }));
    }
    this.position = Math.max(
      0,
      docs.findIndex((_, position) => !this.#reviews.has(position)),
    );
  }

  get current() {
    if (!this.#reviews.has(this.position)) {
      this.#reviews.set(this.position, new Review(this.records[this.position], this.#labels));
    }
    return this.#reviews.get(this.position);
  }

  get name() {
    const [first, ...rest] = this.files;
    return rest.length ? `${first.name} and ${rest.length} more` : first?.name;
  }

  /** The final label ids of each document that the reviewer has had a say on, by position. */
  get decided() {
    const touched = [...this.#reviews].filter(([, review]) => review.isTouched);
    return Object.fromEntries(
      touched.map(([position, review]) => [position, review.result.labels]),
    );
  }

  markExported(decided) {
    this.#exported = new Map(
      Object.entries(decided).map(([position, labels]) => [+position, labels.join()]),
    );
  }

  /** Whether leaving now would lose decisions that are neither stored nor exported. */
  hasUnsavedWork(isStored) {
    const isSafe = ([position, review]) =>
      !review.isTouched ||
      (isStored && review.isFinished) ||
      this.#exported.get(position) === review.result.labels.join();
    return ![...this.#reviews].every(isSafe);
  }

  /** The next document that is not finished, going round past the end; -1 if all are. */
  get nextUnfinished() {
    const { length } = this.records;
    for (let step = 1; step < length; step++) {
      const position = (this.position + step) % length;
      if (!this.#reviews.get(position)?.isFinished) return position;
    }
    return -1;
  }

  show() {
    const total = this.records.length;
    const finished = [...this.#reviews.values()].filter((review) => review.isFinished).length;
    const number = (n) => n.toLocaleString("en");
    byId("queue").hidden = !this.files.length;
    fill(byId("position"), `${number(this.position + 1)} of ${number(total)}`);
    fill(byId("file-name"), this.name);
    fill(byId("reviewed"), `${number(finished)} reviewed`);
    Object.assign(byId("progress"), { max: total, value: finished });
    byId("previous").disabled = this.position === 0;
    byId("next").disabled = this.position === total - 1;
  }

  async askForPosition() {
    const items = this.records.map(({ id, title, text }, position) => {
      const review = this.#reviews.get(position);
      const aside = review?.isFinished ? "reviewed" : review?.isTouched ? "changed" : "";
      return {
        position,
        name: title || (text.length > 120 ? `${text.slice(0, 120)}…` : text) || id,
        detail: `${position + 1}  ·  ${id}`,
        aside,
      };
    });
    const chosen = await pick({
      title: "Go to a document",
      placeholder: "Words of its title, or its id",
      search: among(items),
      empty: () => "No document matches.",
      startAt: () => this.position,
    });
    return chosen?.position;
  }
}
