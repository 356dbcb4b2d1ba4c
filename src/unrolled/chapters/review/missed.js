import { h } from "../../widgets/dom.js";
import { earlierList, earlierText } from "../../widgets/earlier.js";
import { count } from "../../widgets/format.js";
import { onKept, recall, remember } from "../../widgets/progress.js";
import { draftFor, keep, mark, questionView } from "../../widgets/question.js";
import { widget } from "../../widgets/widget.js";

const ELSEWHERE = "Progress is kept on the book's site, in your browser, and not in a notebook.";
const PLACES = ["seed", "family"]; // where practice.js left off, which nobody typed
const progress = globalThis.unrolledProgress;
const offered = new Set(); // a question stays in view once it is put right

function missedQuestion(question, page, index, tools) {
  const [{ key }, { local }] = [question, tools];
  const answer = local(`answer ${key}`, "");
  const [first, again] = [draftFor(question, tools), draftFor(question, tools, "again")];
  const slipped = local(`slipped ${key}`, false);
  const reply = {
    name: `Missed question ${index + 1}`,
    lead: h("div", { class: "ur-missed-source" }, h("a", { href: page.url }, page.title)),
    answer: answer.value,
    draft: again.text,
    give(text) {
      const { verdict } = mark(question, text);
      if (verdict === "wrong") slipped.set(true);
      answer.set(text);
      if (!question.options) first.put(text);
      keep(question, text, first);
      if (again.text.trim() === text) again.type(""); // it is the quiz's answer now
      if (verdict === "right") {
        remember(key, { verdicts: { review: slipped.value ? "wrong" : "right" } });
      }
    },
    type(text) {
      again.type(text);
      answer.set("");
    },
  };
  return questionView(question, reply, local);
}

function missedQuestions(questions, tools) {
  const listed = progress.pages.flatMap((page) =>
    questions.filter(({ key }) => page.questions.includes(key)).map((each) => [each, page]),
  );
  for (const [{ key }] of listed) {
    const entry = recall(key);
    if (!entry) offered.delete(key);
    else if (entry.verdict === "wrong" || entry.verdicts.review === "wrong") offered.add(key);
  }
  return listed
    .filter(([{ key }]) => offered.has(key))
    .map(([question, page], index) => missedQuestion(question, page, index, tools));
}

const exercises = () =>
  progress.pages.flatMap((page) =>
    page.exercises.map(({ key, title }) => ({
      key,
      link: h("a", { href: `${page.url}#${key}` }, title),
      chapter: page.title.replace(/^\d+\. /, ""),
    })),
  );

function wrongExercises() {
  const wrong = exercises().filter(({ key }) => {
    const { verdict, verdicts = {} } = recall(key) ?? {};
    return verdict !== "right" && [verdict, ...Object.values(verdicts)].includes("wrong");
  });
  const items = wrong.map(({ link, chapter }) => h("li", {}, link, `, in “${chapter}”`));
  return (
    items.length > 0 &&
    h("div", {}, h("b", {}, "Exercises left wrong"), h("ul", { class: "ur-missed-list" }, items))
  );
}

/** All that has been set aside, even from a box that this edition does not have. */
function earlierWork(entries) {
  const known = exercises();
  const place = (key) =>
    known.find((exercise) => exercise.key === key)?.link ??
    progress.pages.find((page) => page.questions.includes(key))?.title ??
    key;
  const items = entries.flatMap(([key, { others = {} }]) =>
    Object.entries(others)
      .filter(([box]) => !PLACES.includes(box))
      .flatMap(([, texts]) => texts.map((text) => earlierText(place(key), text))),
  );
  return earlierList(items);
}

function savedWork(local) {
  const [said, asking] = [local("said", ""), local("asking", false)];
  const button = (label, onclick) => h("button", { type: "button", onclick }, label);
  const say = (sentence) => {
    asking.set(false);
    said.set(sentence);
  };
  function ask() {
    const where = progress.split ? "that this page holds" : "in this browser";
    said.set(`Delete every answer, draft and tick ${where}? This cannot be undone.`);
    asking.set(true);
  }
  /** The two replies vanish when one is pressed, so the focus goes back to Clear. */
  const reply = (label, act) =>
    button(label, ({ target }) => {
      target.closest(".ur-missed-saved").querySelector("button:last-of-type").focus();
      act();
    });
  function clear() {
    progress.clear();
    say("Your progress has been cleared.");
  }

  const entries = progress.entries();
  const unreadable = progress.countUnreadable();
  return h(
    "div",
    { class: "ur-missed-saved" },
    h(
      "div",
      {},
      progress.split && `${progress.split} `,
      `${progress.split ? "This page" : "This browser"} holds ${count(entries.length, "answer")}.`,
      unreadable > 0 &&
        ` It holds ${unreadable} more, damaged or from a newer edition, which Export leaves out.`,
    ),
    h(
      "div",
      { class: "ur-inline" },
      button("Export", () => say(progress.exportFile())),
      button("Import", () => progress.chooseFile(say)),
      button("Clear", ask),
    ),
    h("div", { role: "status" }, said.value),
    asking.value &&
      h(
        "div",
        { class: "ur-inline" },
        reply("Keep it", () => say("")),
        reply("Delete it all", clear),
      ),
    earlierWork(entries),
  );
}

function draw(tools) {
  const { state, local, once, redraw, signal } = tools;
  if (!progress) return h("div", {}, ELSEWHERE);
  once("listening", () => onKept(redraw, signal));
  const [questions, links] = [missedQuestions(state.questions, tools), wrongExercises()];
  const nothing = questions.length === 0 && !links;
  return [
    nothing && h("div", {}, "There is nothing to try again."),
    questions,
    links,
    savedWork(local),
  ];
}

export default widget(draw, { plain: true });
