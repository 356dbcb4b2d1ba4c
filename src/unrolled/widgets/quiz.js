import { h } from "./dom.js";
import { earlierWork } from "./earlier.js";
import { onKept, recall, remember } from "./progress.js";
import { draftFor, keep, kept, mark, questionView } from "./question.js";
import { widget } from "./widget.js";

const quiz = widget((tools) => {
  const { state, set, local, root } = tools;
  const { questions, answers } = state;
  const drafts = questions.map((question) => draftFor(question, tools));
  const given = questions.map((_, i) => answers[i] ?? "");
  const items = questions.map((question, i) => {
    const show = (answer) => set({ answers: given.map((old, j) => (j === i ? answer : old)) });
    const draft = drafts[i];
    const reply = {
      name: `Question ${i + 1}`,
      lead: h("b", {}, `${i + 1}. `),
      answer: given[i],
      draft: draft.verdict ? "" : draft.text,
      earlier: earlierWork([draft]),
      give(answer) {
        keep(question, answer, draft);
        show(answer);
      },
      type(text) {
        draft.type(text);
        if (given[i]) show(""); // a verdict is about what was checked
      },
    };
    return questionView(question, reply, local);
  });
  function onclick({ target }) {
    if (target.closest("[data-reset]")) for (const draft of drafts) draft.put("");
  }
  root({ onclick });
  const score = questions.filter((each, i) => mark(each, given[i])?.verdict === "right").length;
  return [items, h("div", { class: "ur-label ur-score" }, `${score} of ${items.length} right`)];
});

/** A later edition may mark a remembered answer otherwise, or no longer offer that choice. */
function markAgain(question) {
  const before = recall(question.key)?.verdicts.answer;
  const verdict = mark(question, kept(question))?.verdict ?? "";
  if (["right", "wrong"].includes(before) && verdict !== before) {
    remember(question.key, { verdicts: { answer: verdict }, verdict });
  }
}

function render({ model, el }) {
  const questions = model.get("questions");
  const opening = model.get("_spec").opening.answers;
  const restore = () =>
    model.set(
      "answers",
      questions.map((question, i) => kept(question) ?? opening[i] ?? ""),
    );

  questions.forEach(markAgain);
  if (questions.some(({ key }) => recall(key))) restore();
  const leaving = new AbortController();
  onKept(restore, leaving.signal);
  const remove = quiz.render({ model, el });
  return () => {
    leaving.abort();
    remove();
  };
}

export default { render };
