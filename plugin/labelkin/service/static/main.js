// From a text or a file to a saved review, and the buttons on the way.

import * as api from "./api.js";
import { byId, count, fill, toast } from "./dom.js";
import { editor } from "./editing.js";
import { showExport } from "./export.js";
import { listen } from "./keys.js";
import { Queue } from "./queue.js";
import { askForToken, screen, show, stop, wait } from "./screens.js";
import { switchTheme } from "./theme.js";

const SYSTEMS = { mesh: "MeSH heading", icd9cm: "ICD-9-CM code", icd10cm: "ICD-10-CM code" };

let offer;
let queue;
let editedId = "";
let isSaving = false;

const edit = editor(showProgress);
const collection = () => offer.collections.find(({ name }) => name === byId("collection").value);
const hasUnsavedWork = () => queue?.hasUnsavedWork(offer.feedback);
const mayLeave = () =>
  !hasUnsavedWork() || confirm("Some of your decisions are not saved. Discard them?");

async function connect() {
  wait("Connecting…");
  try {
    offer = await api.offer();
  } catch (error) {
    return stop("No answer from the service", error.message, connect);
  }
  if (!offer.collections.length) {
    return stop(
      "No collection yet",
      "Make one with `labelkin index NAME FILE` and `labelkin train NAME`, then reload this page.",
    );
  }
  const wanted = new URLSearchParams(location.search).get("collection");
  const first =
    offer.collections.find(({ name }) => name === wanted) ??
    offer.collections.find(({ model }) => model);
  fill(
    byId("collection"),
    offer.collections.map((each) => new Option(each.name, each.name, false, each === first)),
  );
  compose();
}

function compose({ id = "", title = "", text = "" } = {}) {
  editedId = id;
  byId("title").value = title;
  byId("text").value = text;
  showStart();
}

function showStart(problem) {
  const { name, system, labels, model } = collection();
  const size = count(labels, SYSTEMS[system] ?? "label");
  const about = model
    ? `Get suggestions from ${size}, each with its evidence.`
    : `${name} is not trained yet, but you can label texts by hand from its ${size}.`;
  fill(byId("about-collection"), about);
  fill(byId("start-error"), problem);
  byId("resume").hidden = !queue;
  show("start");
  byId("text").focus();
}

function begin(contents, upload) {
  queue = new Queue(collection(), contents, upload);
  goTo(queue.position);
}

function goTo(position) {
  if (!queue.records[position]) return;
  queue.position = position;
  byId("collection").value = queue.collection.name;
  byId("edit").hidden = queue.files.length > 0;
  show("review");
  scrollTo(0, 0);
  edit.open(queue.current, queue.collection);
}

function showProgress() {
  const review = queue.current;
  const [verb, done] = offer.feedback ? ["Save", "Saved"] : ["Mark as done", "Done"];
  const words = review.isFinished
    ? done
    : queue.nextUnfinished < 0 || !offer.feedback
      ? verb
      : "Save and next";
  const hasLabelsToJudge =
    review.phase === "ready" || (review.phase === "failed" && review.rows.length > 0);
  fill(byId("save"), words).disabled = !hasLabelsToJudge || review.isFinished;
  byId("save").title = offer.feedback
    ? "Store this document with these labels (S)"
    : "This service stores no reviews: export yours (S)";
  queue.show();
}

function submitText(event) {
  event.preventDefault();
  const [title, text] = [byId("title").value.trim(), byId("text").value.trim()];
  if (!title && !text) return showStart("Paste or type a text first.");
  if (mayLeave())
    begin({ docs: [{ id: editedId, title: title.toWellFormed(), text: text.toWellFormed() }] });
}

async function openFiles(files) {
  if (!files.length || !["start", "unread", "review"].includes(screen) || !mayLeave()) return;
  if (files.reduce((sum, file) => sum + file.size, 0) > offer.upload_bytes) {
    return showStart(
      `That is over the limit of ${offer.upload_bytes / 2 ** 20} MiB. Split the file, or gzip it.`,
    );
  }
  byId("read-options").reset();
  readFiles({ files, options: {} });
}

async function readFiles({ files, options }) {
  wait(`Reading ${files.length === 1 ? files[0].name : count(files.length, "file")}…`);
  try {
    // Copies, since the export sends them again, and by then the originals may have moved.
    const copies = await Promise.all(
      files.map(async (file) => new File([await file.arrayBuffer()], file.name)),
    );
    const upload = { files: copies, options };
    const contents = await api.readFiles(collection().name, upload);
    begin(contents, upload);
    if (contents.warnings.length)
      toast(`Read with a warning: ${contents.warnings.join("; ")}.`, { failed: true });
  } catch (error) {
    // The remedy names command-line flags, for which the form stands here.
    fill(byId("read-error"), error.message.replace(/; [^;]*--[a-z][^;]*$/, "."));
    byId("read-options").onsubmit = (event) => {
      event.preventDefault();
      readFiles({ files, options: Object.fromEntries(new FormData(event.target)) });
    };
    show("unread");
    byId("give-up").focus();
  }
}

async function save() {
  const [own, review] = [queue, queue.current];
  if (isSaving || byId("save").disabled) return;
  const { result, storable } = review;
  byId("save").ariaBusy = isSaving = true;
  try {
    if (offer.feedback) review.record.id = (await api.saveReview(own.collection.name, storable)).id;
    review.finish(result.labels);
    const isLast = own.files.length > 0 && own.nextUnfinished < 0;
    toast(
      isLast
        ? "Every document is reviewed"
        : `${offer.feedback ? "Saved" : "Done"}, with ${count(result.labels.length, "label")}`,
    );
    const isStillInView = screen === "review" && queue.current === review;
    if (isStillInView && own.nextUnfinished >= 0) goTo(own.nextUnfinished);
    else showProgress();
  } catch (error) {
    toast(`Not saved. ${error.message}`, { failed: true });
  } finally {
    byId("save").ariaBusy = isSaving = false;
  }
}

function changeCollection() {
  if (screen === "start") showStart();
  else if (!mayLeave()) byId("collection").value = queue.collection.name;
  else if (queue.files.length) readFiles(queue);
  else begin({ docs: [{ ...queue.records[0], id: "" }] });
  history.replaceState(null, "", `?collection=${collection().name}`);
}

const commands = {
  "new-text": () => compose(),
  "open-file": () => byId("file").click(),
  "show-export": () => showExport(queue, offer.filter_field),
  "show-keys": () => byId("keys").showModal(),
  theme: switchTheme,
  drop: () => byId("file").click(),
  "give-up": () => showStart(),
  resume: () => goTo(queue.position),
  edit: () => compose(queue.current.record),
  previous: () => goTo(queue.position - 1),
  next: () => goTo(queue.position + 1),
  position: async () => goTo(await queue.askForPosition()),
  add: edit.complete,
  more: edit.showAll,
  undo: edit.undo,
  save,
};
for (const [id, run] of Object.entries(commands)) byId(id).onclick = () => run();

const reviewing = () => screen === "review";
const ready = () => reviewing() && queue.current.phase !== "loading";
const queued = () => reviewing() && queue.files.length > 0;
listen(edit, commands, { reviewing, ready, queued });

// On a phone, the dimmed page behind the evidence belongs to this element.
byId("review").onclick = ({ target }) => target === byId("review") && edit.closeDetails();
byId("collection").onchange = changeCollection;
byId("compose").onsubmit = submitText;
byId("compose").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submitText(event);
};
byId("file").onchange = ({ target }) => {
  openFiles([...target.files]);
  target.value = "";
};
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") openFiles([...event.dataTransfer.files]);
  });
}
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.querySelector("[data-close]").onclick = () => dialog.close();
  dialog.onmousedown = ({ target }) => target === dialog && dialog.close();
}
addEventListener("beforeunload", (event) => hasUnsavedWork() && event.preventDefault());

api.whenTokenIsNeeded(askForToken);
connect();
