// Taking the result away: as a file, as a PubMed query, or as a search filter.

import * as api from "./api.js";
import { byId, count, el, fill } from "./dom.js";

/** PubMed has no escape for a quote, and reads brackets and stars as syntax even inside one. */
function pubMedQuery(labels, system, match) {
  const field = system === "mesh" ? "MeSH Terms" : "Title/Abstract";
  const phrase = (name) => name.replace(/["[\]*\s]+/g, " ").trim();
  return labels
    .map(({ name }) => `"${phrase(name)}"[${field}]`)
    .join(match === "all" ? " AND " : " OR ");
}

function searchFilter(labels, field, match) {
  const ids = labels.map(({ id }) => id);
  const filter =
    match === "all" ? ids.map((id) => ({ term: { [field]: id } })) : [{ terms: { [field]: ids } }];
  return ids.length ? JSON.stringify({ bool: { filter } }) : "";
}

export function showExport(queue, filterField) {
  const { kept } = queue.current;
  // Check tags fit most documents, so they would swamp "any" and needlessly narrow "all".
  const isTopic = ({ id }) => !queue.collection.check_tags.includes(id);
  const boxes = kept.map((row) =>
    el("input", { type: "checkbox", checked: isTopic(row) || !kept.some(isTopic) ? "" : null }),
  );
  const copyButtons = byId("export").querySelectorAll("[data-copy]");
  const fillQueries = () => {
    const labels = kept.filter((_, i) => boxes[i].checked);
    for (const button of copyButtons) button.disabled = labels.length === 0;
    const match = byId("match").querySelector(":checked").value;
    byId("pubmed").value = pubMedQuery(labels, queue.collection.system, match);
    byId("filter").value = searchFilter(labels, filterField, match);
  };
  const reviewed = Object.keys(queue.decided).length;
  const note = queue.files.length
    ? `With your labels on ${count(reviewed, "document")} of ${queue.records.length.toLocaleString("en")}. The others keep the labels that they had.`
    : "As JSON Lines, which labelkin can index.";
  fill(byId("download-title"), queue.name ?? "This text and its labels");
  fill(byId("download-note"), note);
  fill(byId("download-error"));
  byId("download").onclick = () => download(queue);
  fill(
    byId("query-labels"),
    kept.map((row, i) => el("label", {}, boxes[i], el("bdi", {}, row.name))),
  );
  byId("export").onchange = fillQueries;
  for (const button of copyButtons) button.onclick = () => copy(button);
  fillQueries();
  byId("export").showModal();
}

async function download(queue) {
  const button = byId("download");
  if (button.ariaBusy === "true") return;
  const decided = queue.decided;
  button.ariaBusy = true;
  try {
    const file = queue.files.length
      ? await api.exportFiles(queue.collection.name, queue, decided)
      : new File([`${JSON.stringify(queue.current.result)}\n`], "reviewed.jsonl");
    const href = URL.createObjectURL(file);
    el("a", { href, download: file.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
    queue.markExported(decided);
    fill(byId("download-error"));
  } catch (error) {
    fill(byId("download-error"), error.message);
  } finally {
    button.ariaBusy = false;
  }
}

async function copy(button) {
  const source = byId(button.dataset.copy);
  let isCopied = true;
  try {
    await navigator.clipboard.writeText(source.value);
  } catch {
    // Over plain HTTP, a page on another machine has no `clipboard`.
    source.select();
    isCopied = document.execCommand("copy");
  }
  fill(button, isCopied ? "Copied" : "Press Ctrl+C");
  setTimeout(() => fill(button, "Copy"), 2000);
}
