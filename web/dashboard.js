// Keeps a game day's page up to date, and sends its forms. The server renders all HTML, and escapes all text.
/* global document, location, confirm, getSelection, morphdom, HTMLSelectElement */

const UPDATE_EVERY_MS = 1000;
const REQUEST_TIMEOUT_MS = 10_000;
const RESULT_SHOWN_MS = 6000;

/** @typedef {HTMLInputElement | HTMLSelectElement} Field */

const authorization = `Bearer ${new URLSearchParams(location.search).get("token")}`;
const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const fieldsIn = (/** @type {ParentNode} */ parent) =>
  /** @type {Field[]} */ ([...parent.querySelectorAll("input, select")]);
const agentCheckboxes = () => /** @type {HTMLInputElement[]} */ ([...document.querySelectorAll("input[name=agents]")]);

let latestUpdateId = 0;
let latestResultId = 0;
let sending = false;

async function update() {
  const id = ++latestUpdateId;
  const response = await fetch(location.pathname, {
    headers: { authorization, "Fleet-Chaos-Update": "screen" },
    signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
  }).catch(() => undefined);
  const text = await response?.text().catch(() => undefined);
  if (id !== latestUpdateId) return;
  const problem =
    text === undefined ? "No answer from the exercise. This page is not up to date." : response?.ok ? "" : text;
  if (byId("connection").textContent !== problem) byId("connection").textContent = problem;
  if (problem !== "" || text === undefined) return;

  const selection = getSelection();
  morphdom(byId("screen"), text, {
    onBeforeElUpdated(current, next) {
      if (current.tagName === "DETAILS") next.toggleAttribute("open", current.hasAttribute("open"));
      // Do not update a log while the user is selecting text in it.
      const copying = current.matches(".log") && selection?.type === "Range" && current.contains(selection.anchorNode);
      return !current.hasAttribute("data-keep") && !copying;
    },
  });
  document.title = byId("screen").dataset.title ?? "";
}

async function keepUpdating() {
  // The debrief does not change, and stays readable when the server has gone.
  if (document.getElementById("debrief")) return;
  if (!document.hidden) await update();
  setTimeout(keepUpdating, UPDATE_EVERY_MS);
}

function showResult(/** @type {string} */ text, /** @type {boolean} */ ok) {
  const id = ++latestResultId;
  Object.assign(byId("answer"), { textContent: ok ? text : `Not done: ${text}`, className: ok ? "pass" : "fail" });
  setTimeout(() => id === latestResultId && byId("answer").replaceChildren(), RESULT_SHOWN_MS);
}

function buildRequestBody(/** @type {HTMLFormElement} */ form) {
  const body = JSON.parse(form.dataset.body ?? "{}");
  for (const [name, value] of new FormData(form)) {
    if (name.startsWith("args.")) body.args = { ...body.args, [name.slice("args.".length)]: value };
    else body[name] = name === "agents" ? [value] : value;
  }
  const extraFields = form.dataset.adds ?? "";
  if (extraFields.includes("name")) body.name = /** @type {HTMLInputElement} */ (byId("name")).value.trim();
  if (extraFields.includes("agents")) body.agents = agentCheckboxes().flatMap((box) => (box.checked ? box.value : []));
  return body;
}

async function send(/** @type {HTMLFormElement} */ form) {
  const { path = "", confirm: question } = form.dataset;
  const body = buildRequestBody(form);
  const missing = body.name === "" ? byId("name") : body.agents?.length === 0 ? agentCheckboxes()[0] : undefined;
  if (missing) {
    missing.focus();
    return showResult(missing.id === "name" ? "fill in your name first." : "tick at least one agent first.", false);
  }
  if (question && !confirm(question)) return;
  try {
    const response = await fetch(path, {
      method: "POST",
      headers: { authorization, "Content-Type": "application/json" },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
    });
    const text = await response.text();
    if (response.ok) form.reset();
    saveFormState();
    showResult(text, response.ok);
  } catch {
    showResult("there was no answer. Look at the page before you send it again.", false);
  }
  if (!document.getElementById("debrief")) void update();
}

/** Shows the fields of each selected option, and saves what was typed so that it survives a reload. */
function saveFormState() {
  for (const fieldset of document.querySelectorAll("fieldset[data-for]")) {
    const select = fieldset.closest("form")?.querySelector("select");
    const inactive = select?.value !== fieldset.getAttribute("data-for");
    Object.assign(fieldset, { hidden: inactive, disabled: inactive });
  }
  const drafts = fieldsIn(document).map((field) => (isCheckbox(field) ? field.checked : field.value));
  sessionStorage.setItem(location.pathname, JSON.stringify(drafts));
  const name = document.querySelector("input#name");
  if (name) sessionStorage.setItem("name", /** @type {HTMLInputElement} */ (name).value);
}

function restoreFormState() {
  const drafts = JSON.parse(sessionStorage.getItem(location.pathname) ?? "[]");
  const fields = fieldsIn(document);
  for (const [position, field] of fields.entries()) {
    if (field.id === "name") field.value = sessionStorage.getItem("name") ?? "";
    else if (drafts.length === fields.length)
      Object.assign(field, { [isCheckbox(field) ? "checked" : "value"]: drafts[position] });
  }
  saveFormState();
}

/**
 * @param {Field} field
 * @returns {field is HTMLInputElement & { type: "checkbox" }}
 */
function isCheckbox(field) {
  return !(field instanceof HTMLSelectElement) && field.type === "checkbox";
}

document.addEventListener("input", saveFormState);
document.addEventListener("submit", (event) => {
  event.preventDefault();
  // A double click must not send a remedy twice.
  if (sending) return;
  sending = true;
  void send(/** @type {HTMLFormElement} */ (event.target)).finally(() => (sending = false));
});
restoreFormState();
setTimeout(keepUpdating, UPDATE_EVERY_MS);
