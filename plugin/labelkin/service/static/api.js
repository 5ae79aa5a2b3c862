// Calls to the service. Addresses are relative, so the page also works under a proxy's prefix.

const TOKEN = "labelkin-token";
const CANDIDATES = 40;
const MOST_CANDIDATES = 1000;
const MODEL_INPUTS = ["id", "title", "text", "journal", "year", "group", "notes"];

let askForToken;
let asking = null;

/** `ask(wasRefused)` resolves to a token. The refused call is then sent again, so no work is lost. */
export function whenTokenIsNeeded(ask) {
  askForToken = ask;
}

async function call(path, { json, body } = {}) {
  const token = sessionStorage.getItem(TOKEN);
  const headers = {};
  if (token) headers["X-Labelkin-Token"] = token;
  if (json) headers["Content-Type"] = "application/json";
  let response;
  try {
    const method = json || body ? "POST" : "GET";
    response = await fetch(path, { method, headers, body: json ? JSON.stringify(json) : body });
  } catch {
    throw new Error("The service cannot be reached. Check that `labelkin serve` is running.");
  }
  if (response.status === 401) {
    asking ??= askForToken(Boolean(token)).finally(() => (asking = null));
    sessionStorage.setItem(TOKEN, await asking);
    return call(path, { json, body });
  }
  if (response.ok) return response;
  const answer = await response.json().catch(() => null);
  const reason = answer?.error?.reason ?? `the service answered with status ${response.status}`;
  throw new Error(
    `${reason.replace(/^[a-z]+ /, (word) => word[0].toUpperCase() + word.slice(1))}.`,
  );
}

const data = async (path, options) => (await call(path, options)).json();

export const offer = () => data("_collections");

function inputsOf(record) {
  return Object.fromEntries(MODEL_INPUTS.map((name) => [name, record[name]]));
}

/** Every selected label and the best of the others, with their evidence. */
export async function suggest(collection, record, limit = CANDIDATES) {
  const json = { ...inputsOf(record), limit, explain: true };
  const { labels } = await data(`${collection}/_suggest_labels`, { json });
  const mayBeMore = labels.length === limit && labels.at(-1).selected && limit < MOST_CANDIDATES;
  return mayBeMore ? suggest(collection, record, Math.min(limit * 4, MOST_CANDIDATES)) : labels;
}

/** What the model makes of one label that it did not rank highly, if it considered it at all. */
export async function assess(collection, record, id) {
  const json = { ...inputsOf(record), include: [id], limit: 1, explain: true };
  const { labels } = await data(`${collection}/_suggest_labels`, { json });
  return labels.find((label) => label.id === id);
}

export async function complete(collection, typed) {
  const query = new URLSearchParams({ q: typed, limit: 20 });
  return (await data(`${collection}/_labels?${query}`)).labels;
}

const lookedUp = new Map();

export function lookUp(collection, id) {
  const path = `${collection}/_labels/${encodeURIComponent(id)}`;
  if (!lookedUp.has(path)) {
    lookedUp.set(path, data(path));
    lookedUp.get(path).catch(() => lookedUp.delete(path));
  }
  return lookedUp.get(path);
}

export const saveReview = (collection, json) => data(`${collection}/_feedback`, { json });

function formOf({ files, options }) {
  const form = new FormData();
  for (const [name, value] of Object.entries(options)) form.append(name, value);
  for (const file of files) form.append("files", file);
  return form;
}

export const readFiles = (collection, upload) =>
  data(`${collection}/_review/read`, { body: formOf(upload) });

/** `labels` maps a document's position in the files to its final label ids. */
export async function exportFiles(collection, upload, labels) {
  const body = formOf(upload);
  body.append("labels", JSON.stringify(labels));
  const response = await call(`${collection}/_review/export`, { body });
  const name = response.headers.get("Content-Disposition").split("''")[1];
  return new File([await response.blob()], decodeURIComponent(name));
}
