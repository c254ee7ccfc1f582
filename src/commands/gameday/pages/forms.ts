// The script sends a form as JSON, and leaves alone whatever is marked `data-keep` when it updates a page.
import { type Content, type Html, html } from "../../../page/html.js";
import { LONGEST_TEXT } from "../http/requests.js";

interface Choice {
  name: string;
  about: string;
  /** The fields that come with it. */
  fields?: Content;
}

export function field(label: string, name: string, placeholder = "", required = false): Html {
  return html`<label class="field">
    <span>${label}</span>
    <input
      name="${name}"
      placeholder="${placeholder}"
      maxlength="${LONGEST_TEXT}"
      autocomplete="off"
      ${required && "required"}
    />
  </label>`;
}

export function select(label: string, name: string, options: string[], prompt?: string): Html {
  return html`<label class="field">
    <span>${label}</span>
    <select name="${name}" required>
      ${prompt !== undefined && html`<option value="">${prompt}</option>`}
      ${options.map((option) => html`<option>${option}</option>`)}
    </select>
  </label>`;
}

/** A list, under which the chosen item's description and fields appear. */
export function chooser(label: string, name: string, choices: Choice[]): Html {
  const part = ({ name: value, about, fields }: Choice): Html =>
    html`<fieldset data-for="${value}" hidden disabled>
      <p class="note">${about.replaceAll("`", "")}</p>
      ${fields}
    </fieldset>`;
  return html`${select(
    label,
    name,
    choices.map((choice) => choice.name),
    "Choose…",
  )}
  ${choices.map(part)}`;
}

interface Press {
  path: string;
  label: Content;
  /** Sent with it. */
  body?: object;
  /** `name` adds the responder's name. */
  adds?: "name";
  confirm?: string;
  look?: "primary" | "danger";
  /** For a screen reader, where the label alone does not say what it acts on. */
  about?: string;
  /** Keeps it apart from its neighbours as the page changes. */
  id: string;
}

export function button({ path, label, body = {}, adds, confirm, look, about, id }: Press): Html {
  return html`<form
    id="${id}"
    data-path="${path}"
    data-body="${JSON.stringify(body)}"
    data-adds="${adds}"
    data-confirm="${confirm}"
  >
    <button class="${look}" ${about !== undefined && html`aria-label="${about}"`}>${label}</button>
  </form>`;
}
