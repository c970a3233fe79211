// A person's labels: for a random sample, taken in order, and for any post that they correct.
const checks = (() => {
  const { posts, labels, sample, storageKey } = data;
  const [progress, begin, question, undo, unsaved, save, forget] = [
    "progress", "begin", "question", "undo", "unsaved", "download-labels", "forget",
  ].map((id) => document.getElementById(id));
  let byRow;

  function restore() {
    let kept = [];
    try {
      kept = JSON.parse(localStorage.getItem(storageKey)) ?? [];
    } catch {
      unsaved.hidden = false;
    }
    byRow = new Map([...data.checked, ...kept].map((check) => [check.row, check]));
  }

  function changed() {
    try {
      localStorage.setItem(storageKey, JSON.stringify([...byRow.values()]));
    } catch {
      unsaved.hidden = false;
    }
    draw();
  }

  const of = (place) => byRow.get(posts.row[place]);
  // No post may be passed over, or the sample would lean towards the easy ones.
  const next = () => sample.find((place) => !of(place)?.random);
  const last = () => sample.findLast((place) => of(place)?.random);

  function record(place, label, random) {
    const row = posts.row[place];
    const predicted_label = of(place)?.predicted_label ?? labels[posts.label[place]];
    byRow.set(row, { row, text: posts.text[place], label, predicted_label, random });
    changed();
  }

  function answer(label) {
    if (next() !== undefined) record(next(), label, true);
  }

  function back() {
    if (last() === undefined) return;
    byRow.delete(posts.row[last()]);
    changed();
  }

  // Choosing a correction again takes it back. A post in the sample stays in the sample.
  function correct(place, label) {
    const { label: before, random = false } = of(place) ?? {};
    if (random || label !== before) return record(place, label, random);
    byRow.delete(posts.row[place]);
    changed();
  }

  function draw() {
    const drawn = [...byRow.values()].filter((check) => check.random);
    const agreed = drawn.filter((check) => check.label === check.predicted_label).length;
    progress.textContent = [
      `${thousands(drawn.length)} labelled at random`,
      drawn.length >= 10 ? `, agreeing with the report on ${Math.round((100 * agreed) / drawn.length)}%` : "",
      `. ${thousands(byRow.size - drawn.length)} chosen by hand.`,
    ].join("");
    const text = posts.text[next()] ?? "That is the whole sample. Download your labels.";
    question.querySelector("blockquote").replaceChildren(post(text));
    begin.textContent = drawn.length ? "Carry on labelling" : "Start labelling";
    undo.disabled = last() === undefined;
    save.disabled = forget.disabled = !byRow.size;
    dispatchEvent(new Event("checked"));
  }

  begin.addEventListener("click", () => {
    [begin.hidden, question.hidden] = [true, false];
    question.focus();
  });
  question.addEventListener("click", ({ target }) => {
    const button = target.closest("button");
    if (button === undo) back();
    else if (button) answer(button.value);
    question.focus();
  });
  // Only while the post has the focus, so that no key labels one that is out of sight.
  question.addEventListener("keydown", (event) => {
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    const digit = event.code.match(/^(?:Digit|Numpad)([1-9])$/)?.[1];
    if (event.key === "Backspace") back();
    else if (labels[digit - 1]) answer(labels[digit - 1]);
    else return;
    event.preventDefault();
  });
  save.addEventListener("click", () => {
    const records = [...byRow.values()].map(({ row, text, label, predicted_label, random }) => (
      { row, text, label, predicted_label, random }
    ));
    download("checked.csv", records);
  });
  forget.addEventListener("click", () => {
    if (!confirm(`Forget all ${thousands(byRow.size)} of your labels?`)) return;
    byRow.clear();
    changed();
  });
  // Or else two tabs would each write over the other's work.
  addEventListener("storage", () => {
    restore();
    draw();
  });
  restore();
  draw();
  return { of, correct };
})();
