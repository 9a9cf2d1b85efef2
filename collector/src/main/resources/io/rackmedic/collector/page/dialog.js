// Nothing is changed without a question that says what will happen.
/** @import { ComponentChildren } from "./preact.js" */
import { call, Refusal } from "./api.js";
import { h } from "./preact.js";
import { changed, refresh, state } from "./store.js";
import { sentence } from "./widgets.js";

const NOTICE_MS = 5000;

/** @typedef {{name: string, label: string, value?: string, hint?: string, optional?: boolean, kind?: "switch" | "lines"}} Field */

/**
 * @typedef {object} Question
 * @property {string} title
 * @property {ComponentChildren} text
 * @property {string} verb
 * @property {Field[]} [fields]
 * @property {string} path
 * @property {object} body it names what was shown, and the fields' values are added to it
 * @property {(values: Record<string, string>) => object} [read] turns those values into the body's
 * @property {(answer: any) => Question} [next] what is asked once this has been answered
 * @property {string | ((answer: any) => string)} done
 * @property {boolean} [grave]
 */

/**
 * @typedef {object} Dialog
 * @property {Question} question
 * @property {string} problem
 * @property {boolean} busy
 * @property {boolean} outdated whether the collector has said that what it shows is no longer so
 */

let noticeTimer = 0;

/** @param {Question} question */
export function ask(question) {
  state.dialog = { question, problem: "", busy: false, outdated: false };
  changed();
}

/** Closing it, unlike removing it, gives the focus back. */
export function closeDialog() {
  document.querySelector("dialog")?.close();
}

/** @param {string} text */
export function notify(text) {
  state.notice = text;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => {
    state.notice = "";
    changed();
  }, NOTICE_MS);
}

/** @param {HTMLFormElement} form @param {Dialog} open */
async function submit(form, open) {
  const { question } = open;
  const { token } = state;
  open.busy = true;
  changed();
  try {
    const values = /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(form)));
    const answer = await call(question.path, { ...question.body, ...(question.read?.(values) ?? values) });
    if (question.next && state.dialog === open) {
      ask(question.next(answer));
    } else {
      form.closest("dialog")?.close();
      if (state.token === token && !question.next) {
        notify(typeof question.done === "string" ? question.done : question.done(answer));
      }
    }
  } catch (error) {
    open.outdated = error instanceof Refusal && error.status === 409;
    open.problem =
      error instanceof Refusal
        ? error.message
        : "The collector did not answer. Your change may still have been made, so check before you try again.";
  }
  open.busy = false;
  changed();
  refresh();
}

/** @param {HTMLDialogElement | null} element */
function show(element) {
  queueMicrotask(() => element?.showModal());
}

function forget() {
  state.dialog = null;
  changed();
}

/** @param {Field} field */
function field({ name, label, value = "", hint = "", optional, kind }) {
  if (kind === "switch") {
    return h("label", { class: "switch" }, h("input", { name, type: "checkbox" }), label);
  }
  const attributes = { name, defaultValue: value, placeholder: hint, required: !optional, autocomplete: "off" };
  return h("label", null, label, h(kind === "lines" ? "textarea" : "input", attributes));
}

/** @param {Dialog} open */
function form(open) {
  const { question, problem, busy, outdated } = open;
  return h(
    "form",
    {
      key: question.title,
      onSubmit: (/** @type {SubmitEvent} */ event) => {
        event.preventDefault();
        if (!open.busy && !open.outdated) {
          submit(/** @type {HTMLFormElement} */ (event.currentTarget), open);
        }
      },
    },
    h("h2", { id: "question" }, question.title),
    h("div", { class: "text" }, question.text),
    question.fields?.map(field),
    problem && h("p", { class: "problem", role: "alert" }, sentence(problem)),
    h(
      "div",
      { class: "actions" },
      h("button", { type: "button", class: "button", onClick: closeDialog }, outdated ? "Close" : "Cancel"),
      !outdated &&
        h("button", { class: `button ${question.grave ? "grave" : "primary"}`, "aria-busy": busy }, question.verb),
    ),
  );
}

export function dialog() {
  return [
    state.dialog && h("dialog", { ref: show, onClose: forget, "aria-labelledby": "question" }, form(state.dialog)),
    h("div", { class: "notice", role: "status" }, state.notice && h("p", null, state.notice)),
  ];
}
