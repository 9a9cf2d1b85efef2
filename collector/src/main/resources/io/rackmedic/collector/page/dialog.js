// Nothing is changed without a question that says what will happen.
/** @import { ComponentChildren } from "./preact.js" */
import { call, Refusal } from "./api.js";
import { h } from "./preact.js";
import { changed, refresh } from "./store.js";

const NOTICE_MS = 5000;

/**
 * @typedef {object} Question
 * @property {string} title
 * @property {ComponentChildren} text
 * @property {string} verb
 * @property {{name: string, label: string, value?: string, hint?: string, optional?: boolean}[]} [fields]
 * @property {string} path
 * @property {object} body the fields' values are added to it
 * @property {string} done
 * @property {boolean} [grave]
 */

/** @type {Question | null} */
let open = null;
let problem = "";
let busy = false;
let notice = "";
let noticeTimer = 0;

/** @param {Question} question */
export function ask(question) {
  [open, problem, busy] = [question, "", false];
  changed();
}

/** @param {HTMLFormElement} form @param {Question} question */
async function submit(form, question) {
  busy = true;
  changed();
  try {
    await call(question.path, { ...question.body, ...Object.fromEntries(new FormData(form)) });
    form.closest("dialog")?.close();
    notice = question.done;
    clearTimeout(noticeTimer);
    noticeTimer = setTimeout(() => {
      notice = "";
      changed();
    }, NOTICE_MS);
  } catch (error) {
    problem =
      error instanceof Refusal
        ? error.message
        : "The collector did not answer. Your change may still have been made, so check before you try again.";
  }
  busy = false;
  changed();
  refresh();
}

/** @param {HTMLDialogElement | null} element */
function show(element) {
  queueMicrotask(() => element?.showModal());
}

function forget() {
  open = null;
  changed();
}

/** @param {Question} question */
function form(question) {
  return h(
    "form",
    {
      onSubmit: (/** @type {SubmitEvent} */ event) => {
        event.preventDefault();
        if (!busy) {
          submit(/** @type {HTMLFormElement} */ (event.currentTarget), question);
        }
      },
    },
    h("h2", { id: "question" }, question.title),
    h("div", { class: "text" }, question.text),
    question.fields?.map((field) =>
      h(
        "label",
        null,
        field.label,
        h("input", {
          name: field.name,
          defaultValue: field.value ?? "",
          placeholder: field.hint ?? "",
          required: !field.optional,
          autocomplete: "off",
        }),
      ),
    ),
    problem && h("p", { class: "problem", role: "alert" }, problem),
    h(
      "div",
      { class: "actions" },
      h(
        "button",
        {
          type: "button",
          class: "button",
          onClick: (/** @type {Event} */ event) =>
            /** @type {Element} */ (event.currentTarget).closest("dialog")?.close(),
        },
        "Cancel",
      ),
      h("button", { class: `button ${question.grave ? "grave" : "primary"}`, "aria-busy": busy }, question.verb),
    ),
  );
}

export function dialog() {
  return [
    open && h("dialog", { ref: show, onClose: forget, "aria-labelledby": "question" }, form(open)),
    h("div", { class: "notice", role: "status" }, notice && h("p", null, notice)),
  ];
}
