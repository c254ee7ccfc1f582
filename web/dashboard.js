// Keeps a game day's page up to date, and sends its forms. The server draws everything, and escapes all text.
/* global document, location, confirm, getSelection, morphdom, HTMLSelectElement */

const UPDATE_EVERY_MS = 1000;
const REQUEST_LIMIT_MS = 10_000;
const ANSWER_SHOWN_MS = 6000;

/** @typedef {HTMLInputElement | HTMLSelectElement} Field */

const authorization = `Bearer ${new URLSearchParams(location.search).get("token")}`;
const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const fieldsIn = (/** @type {ParentNode} */ parent) =>
  /** @type {Field[]} */ ([...parent.querySelectorAll("input, select")]);
const boxes = () => /** @type {HTMLInputElement[]} */ ([...document.querySelectorAll("input[name=agents]")]);

let updates = 0;
let answers = 0;
let sending = false;

async function update() {
  const mine = ++updates;
  const response = await fetch(location.pathname, {
    headers: { authorization, "Fleet-Chaos-Update": "screen" },
    signal: AbortSignal.timeout(REQUEST_LIMIT_MS),
  }).catch(() => undefined);
  const text = await response?.text().catch(() => undefined);
  if (mine !== updates) return;
  const problem =
    text === undefined ? "No answer from the exercise. This page is not up to date." : response?.ok ? "" : text;
  if (byId("connection").textContent !== problem) byId("connection").textContent = problem;
  if (problem !== "" || text === undefined) return;

  const selection = getSelection();
  morphdom(byId("screen"), text, {
    onBeforeElUpdated(shown, fresh) {
      if (shown.tagName === "DETAILS") fresh.toggleAttribute("open", shown.hasAttribute("open"));
      // A list holds still while someone selects from it.
      const copying = shown.matches(".log") && selection?.type === "Range" && shown.contains(selection.anchorNode);
      return !shown.hasAttribute("data-keep") && !copying;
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

function answer(/** @type {string} */ text, /** @type {boolean} */ ok) {
  const mine = ++answers;
  Object.assign(byId("answer"), { textContent: ok ? text : `Not done: ${text}`, className: ok ? "pass" : "fail" });
  setTimeout(() => mine === answers && byId("answer").replaceChildren(), ANSWER_SHOWN_MS);
}

function bodyOf(/** @type {HTMLFormElement} */ form) {
  const body = JSON.parse(form.dataset.body ?? "{}");
  for (const [name, value] of new FormData(form)) {
    if (name.startsWith("args.")) body.args = { ...body.args, [name.slice("args.".length)]: value };
    else body[name] = name === "agents" ? [value] : value;
  }
  const adds = form.dataset.adds ?? "";
  if (adds.includes("name")) body.name = /** @type {HTMLInputElement} */ (byId("name")).value.trim();
  if (adds.includes("agents")) body.agents = boxes().flatMap((box) => (box.checked ? box.value : []));
  return body;
}

async function send(/** @type {HTMLFormElement} */ form) {
  const { path = "", confirm: question } = form.dataset;
  const body = bodyOf(form);
  const missing = body.name === "" ? byId("name") : body.agents?.length === 0 ? boxes()[0] : undefined;
  if (missing) {
    missing.focus();
    return answer(missing.id === "name" ? "fill in your name first." : "tick at least one agent first.", false);
  }
  if (question && !confirm(question)) return;
  try {
    const response = await fetch(path, {
      method: "POST",
      headers: { authorization, "Content-Type": "application/json" },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(REQUEST_LIMIT_MS),
    });
    const text = await response.text();
    if (response.ok) form.reset();
    remember();
    answer(text, response.ok);
  } catch {
    answer("there was no answer. Look at the page before you send it again.", false);
  }
  if (!document.getElementById("debrief")) void update();
}

/** Shows the fields that belong to what is chosen, and keeps what is typed for a reload. */
function remember() {
  for (const part of document.querySelectorAll("fieldset[data-for]")) {
    const chooser = part.closest("form")?.querySelector("select");
    const other = chooser?.value !== part.getAttribute("data-for");
    Object.assign(part, { hidden: other, disabled: other });
  }
  const drafts = fieldsIn(document).map((field) => (isBox(field) ? field.checked : field.value));
  sessionStorage.setItem(location.pathname, JSON.stringify(drafts));
  const name = document.querySelector("input#name");
  if (name) sessionStorage.setItem("name", /** @type {HTMLInputElement} */ (name).value);
}

function recall() {
  const drafts = JSON.parse(sessionStorage.getItem(location.pathname) ?? "[]");
  const fields = fieldsIn(document);
  for (const [position, field] of fields.entries()) {
    if (field.id === "name") field.value = sessionStorage.getItem("name") ?? "";
    else if (drafts.length === fields.length)
      Object.assign(field, { [isBox(field) ? "checked" : "value"]: drafts[position] });
  }
  remember();
}

/**
 * @param {Field} field
 * @returns {field is HTMLInputElement & { type: "checkbox" }}
 */
function isBox(field) {
  return !(field instanceof HTMLSelectElement) && field.type === "checkbox";
}

document.addEventListener("input", remember);
document.addEventListener("submit", (event) => {
  event.preventDefault();
  // A double click must not send a remedy twice.
  if (sending) return;
  sending = true;
  void send(/** @type {HTMLFormElement} */ (event.target)).finally(() => (sending = false));
});
recall();
setTimeout(keepUpdating, UPDATE_EVERY_MS);
