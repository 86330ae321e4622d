// The marking page: shows one answer at a time, keeps the work in the browser, and saves a CSV.
"use strict";

const COMMENT_KEYS = [..."qwertyuiop"];
const { assignment, marker } = document.body.dataset;
const answers = [...document.querySelectorAll("article")];
const byId = (id) => document.getElementById(id);
const questionOf = (answer) => answer.closest("section");

// One item for each answer, so that two tabs do not overwrite each other's work.
const unstored = new Map();
const itemName = (key) => `bayes-course/${assignment}/${marker}/${key}`;

function recall(key, otherwise) {
  try {
    return unstored.get(key) ?? JSON.parse(localStorage.getItem(itemName(key))) ?? otherwise;
  } catch {
    return otherwise;
  }
}

function store(key, value) {
  try {
    localStorage.setItem(itemName(key), JSON.stringify(value));
    unstored.delete(key);
  } catch {
    unstored.set(key, value);
    byId("no-storage").hidden = false;
  }
}

let position = Math.max(0, answers.findIndex((a) => a.dataset.answer === recall("position")));
const question = () => questionOf(answers[position]);
const control = (selector) => question().querySelector(selector);
const boxes = () => [...question().querySelectorAll(".point input")];
const keptKey = () => `comments/${question().dataset.question}`;

function markKey(answer) {
  return `${answer.dataset.answer}/${answer.dataset.version}/${questionOf(answer).dataset.outOf}`;
}

function markOf(answer) {
  const { rubric } = questionOf(answer).dataset;
  const mark = recall(markKey(answer), { score: "", comment: answer.dataset.comment });
  return { ...mark, rubric, met: mark.rubric === rubric ? mark.met : [] };
}

function isMarked(answer) {
  const score = markOf(answer).score.trim().replace(",", ".");
  return /^(\d+\.?\d*|\.\d+)$/.test(score) && Number(score) <= questionOf(answer).dataset.outOf;
}

function change(fields) {
  byId("saving").hidden = true; // its CSV is now out of date
  store(markKey(answers[position]), { ...markOf(answers[position]), ...fields });
  store("unsaved", true);
  draw();
}

function draw() {
  const current = answers[position];
  const mark = markOf(current);
  for (const section of document.querySelectorAll("section")) section.hidden = section !== question();
  for (const answer of answers) answer.hidden = answer !== current;
  for (const box of boxes()) box.checked = mark.met.includes(box.value);
  // Writing to a box that is being typed in would move its cursor.
  if (control(".score").value !== mark.score) control(".score").value = mark.score;
  if (control("textarea").value !== mark.comment) control("textarea").value = mark.comment;
  control(".bad-score").hidden = !mark.score || isMarked(current);
  control(".kept").replaceChildren(...recall(keptKey(), []).map(keptComment));
  const marked = answers.filter(isMarked).length;
  const unsaved = recall("unsaved", false) ? ", changes not yet in a CSV" : "";
  byId("progress").textContent = `${marked} of ${answers.length} marked${unsaved}`;
  byId("done").hidden = marked < answers.length || !unsaved || !byId("saving").hidden;
  byId("previous").disabled = position === 0;
  byId("next").disabled = position === answers.length - 1;
}

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function keptComment(text, index) {
  const row = element("div");
  if (COMMENT_KEYS[index]) row.append(element("kbd", { textContent: COMMENT_KEYS[index].toUpperCase() }));
  const forget = () => setKept(recall(keptKey(), []).filter((other) => other !== text));
  row.append(
    element("button", { className: "use", textContent: text, onclick: () => addComment(text) }),
    element("button", { textContent: "×", ariaLabel: "Forget this comment", onclick: forget }),
  );
  return row;
}

function setKept(comments) {
  store(keptKey(), [...new Set(comments)].filter(Boolean));
  draw();
}

function addComment(text) {
  const { comment } = markOf(answers[position]);
  if (text && !comment.includes(text)) change({ comment: `${comment.trim()}\n${text}`.trim() });
}

function go(to) {
  if (!answers[to]) return;
  position = to;
  store("position", answers[to].dataset.answer);
  draw();
  if (answers[to].getBoundingClientRect().top < document.querySelector("header").offsetHeight) scrollTo(0, 0);
}

function goToUnmarked() {
  const waiting = [...answers.keys()].filter((index) => !isMarked(answers[index]));
  go(waiting.find((index) => index > position) ?? waiting[0]);
}

function csvCell(value) {
  const text = value.trim().replace(/((?:^|[;\t\r\n])[\s";]*)(?='*[=+\-@])/g, "$1'"); // or a spreadsheet would run it
  return `"${text.replaceAll('"', '""')}"`;
}

function csvText() {
  const rows = answers.map((answer) => {
    const { question, outOf } = questionOf(answer).dataset;
    const { score, met, comment, rubric } = markOf(answer);
    const { answer: code, version } = answer.dataset;
    const points = [score.replace(",", "."), outOf, met.join(" ")];
    return [question, code, ...points, comment, marker, rubric, version].map(csvCell).join();
  });
  const heading = "question,answer,score,out_of,met,comment,marker,rubric,version";
  return [heading, ...rows, ""].join("\r\n");
}

// A page is never told whether a download was blocked or cancelled, so the marker has to say.
let offeredCsv = "";

function save() {
  offeredCsv = csvText();
  const file = new Blob(["\ufeff", offeredCsv], { type: "text/csv" });
  element("a", { href: URL.createObjectURL(file), download: `marks-${assignment}-${marker}.csv` }).click();
  byId("csv").value = offeredCsv;
  byId("saving").hidden = false;
  draw();
  scrollTo(0, 0);
}

function confirmSaved() {
  if (offeredCsv === csvText()) store("unsaved", false); // another tab may have changed a mark
  byId("saving").hidden = true;
  draw();
}

const giveZero = () => change({ score: "0", met: [] });
const keep = () => setKept([...recall(keptKey(), []), control("textarea").value.trim()]);

function editScore() {
  control(".score").focus();
  control(".score").select();
}

function editComment() {
  const box = control("textarea");
  box.focus();
  box.setSelectionRange(box.value.length, box.value.length);
}

// Any digit or letter may begin a sentence, so none acts at once. They wait here for Enter or an
// arrow, and become the comment as soon as they are no longer a shortcut.
let typed = "";
let wasClicked = false; // whether the mouse, and not Tab, last moved the focus
const SHORTCUT = /^(?<asScore>s?)(?<number>\d+[.,]?\d*)?(?<letter>[a-z]?)$/;
const LETTERS = {
  c: { does: "goes to the comment", run: editComment },
  k: { does: "keeps the comment", run: keep },
  n: { does: "shows the next unmarked answer", run: goToUnmarked },
};

function letterStep(letter) {
  const kept = recall(keptKey(), [])[COMMENT_KEYS.indexOf(letter)];
  return kept ? { does: "adds a kept comment", run: () => addComment(kept) } : LETTERS[letter];
}

function numberStep(number, asScore) {
  if (number === "0") return { does: "gives no points", run: giveZero };
  if (asScore || !boxes().length || /[.,]/.test(number)) {
    return { does: `gives the score ${number}`, run: () => change({ score: number }) };
  }
  const digits = [...number];
  const tick = (digit) => (digit === "0" ? giveZero() : boxes()[digit - 1]?.click());
  return { does: `ticks or unticks ${digits.join(", ")}`, run: () => digits.forEach(tick) };
}

// What these keys would do, as a list of steps. It is empty if they are no shortcut.
function stepsOf(keys) {
  if (keys.toLowerCase() === "s") return [{ does: "goes to the score", run: editScore }];
  const { asScore, number, letter } = SHORTCUT.exec(keys.toLowerCase())?.groups ?? {};
  if (letter && !letterStep(letter)) return [];
  if (asScore && !number) return [];
  const steps = [];
  if (number) steps.push(numberStep(number, asScore));
  if (letter) steps.push(letterStep(letter));
  return steps;
}

const endsInNumber = () => /[\d.,]$/.test(typed);

function setTyped(keys) {
  typed = keys;
  const effects = stepsOf(keys).map((step) => step.does);
  if (endsInNumber()) effects.push("moves on");
  byId("typed").hidden = !keys;
  byId("typed-keys").textContent = keys;
  byId("typed-effect").textContent = effects.join(", and ");
}

function runTyped() {
  const steps = stepsOf(typed);
  setTyped("");
  for (const step of steps) step.run();
}

function beginComment(text) {
  const { comment } = markOf(answers[position]);
  setTyped("");
  change({ comment: comment ? `${comment.trimEnd()}\n${text}` : text });
  editComment();
}

function keyInBox({ key, target }) {
  const isEntered = key === "Enter" && target.matches(".score") && isMarked(answers[position]);
  if (key === "Escape" || isEntered) target.blur();
  if (isEntered) go(position + 1);
}

// Returns whether the key was used up.
function keyOnPage({ key, target }) {
  if (key === "ArrowLeft" || key === "ArrowRight") {
    runTyped();
    go(position + (key === "ArrowLeft" ? -1 : 1));
  } else if (key === "Dead" || key === "Process") {
    beginComment(typed);
    return false; // the accent or the input method goes on in the box
  } else if (key === " " && !typed) {
    return wasClicked && target.matches("button, input"); // a stray space must not press it again
  } else if (key.length === 1) {
    if (stepsOf(typed + key).length) setTyped(typed + key);
    else beginComment(typed + key);
  } else if (!typed) {
    return false;
  } else if (key === "Enter") {
    const movesOn = endsInNumber();
    runTyped();
    if (movesOn && isMarked(answers[position])) go(position + 1);
  } else if (key === "Backspace") {
    setTyped(typed.slice(0, -1));
  } else if (key === "Escape") {
    setTyped("");
  } else {
    if (key === "Tab") runTyped();
    return false;
  }
  return true;
}

document.addEventListener("keydown", (event) => {
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  if (event.key === "Tab") wasClicked = false;
  if (event.isComposing || (hasModifier && !event.getModifierState("AltGraph"))) return;
  if (event.target.matches("textarea, .score")) keyInBox(event);
  else if (keyOnPage(event)) event.preventDefault();
});

document.addEventListener("pointerdown", () => {
  wasClicked = true;
  runTyped();
});

document.addEventListener("input", ({ target }) => {
  if (target.matches(".point input")) {
    const met = boxes().filter((box) => box.checked).map((box) => box.value);
    change({ met, score: String(met.length || "") });
  } else change({ [target.matches(".score") ? "score" : "comment"]: target.value });
});

for (const button of document.querySelectorAll(".zero")) button.onclick = giveZero;
for (const button of document.querySelectorAll(".keep")) button.onclick = keep;
byId("previous").onclick = () => go(position - 1);
byId("next").onclick = () => go(position + 1);
byId("unmarked").onclick = goToUnmarked;
byId("save").onclick = save;
byId("saved").onclick = confirmSaved;
byId("csv").onclick = () => byId("csv").select();
addEventListener("storage", draw);
addEventListener("beforeunload", (event) => {
  if (unstored.size && recall("unsaved", false)) event.preventDefault();
});
byId("no-script").hidden = true;
// Jupyter shows a page in a sandbox, even in a tab of its own. That blocks downloads.
const isSandboxed = window.top !== window || (window.origin === "null" && location.protocol !== "file:");
document.body.classList.toggle("sandboxed", isSandboxed);
byId("by-hand").open = isSandboxed;
go(position);
