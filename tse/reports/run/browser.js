// Filters every row, but draws one page. Tweets only ever enter the page as text nodes.
const PAGE = 20;
const { rows, labels, colours, causes, poorSpan } = JSON.parse(
  document.getElementById("data").textContent,
);
const [form, list, status, widen, previous, next] = [
  "form", ".tweets", "[role=status]", "#widen", "#previous", "#next",
].map((selector) => document.querySelector(`#browser ${selector}`));

const thousands = (number) => number.toLocaleString("en-GB");
const jaccard = (row) => rows.jaccard?.[row] ?? null;
const wrongLabel = (row) => rows.truth[row] !== rows.guess[row];
const wrongSpan = (row) => (jaccard(row) ?? 1) < poorSpan;

const SHOWN = {
  either: (row) => wrongLabel(row) || wrongSpan(row),
  label: wrongLabel,
  span: wrongSpan,
  right: (row) => !wrongLabel(row) && !wrongSpan(row),
  all: () => true,
};
const ORDERS = {
  surest: (a, b) => rows.confidence[b] - rows.confidence[a],
  unsurest: (a, b) => rows.confidence[a] - rows.confidence[b],
  jaccard: (a, b) => (jaccard(a) ?? 2) - (jaccard(b) ?? 2),
  file: (a, b) => rows.line[a] - rows.line[b],
};

const sorted = {};
let matches = [];
let first = 0;

function filter() {
  const { search, show, truth, guess, cause, order } = Object.fromEntries(new FormData(form));
  const wanted = search.trim();
  const pattern = loosely(wanted);
  sorted[order] ??= [...rows.text.keys()].sort(ORDERS[order]);
  const found = sorted[order].filter(
    (row) =>
      (!truth || rows.truth[row] === +truth) &&
      (!guess || rows.guess[row] === +guess) &&
      (!cause || hasCause(row, +cause)) &&
      (!wanted || pattern.test(rows.text[row]) || rows.id[row] === wanted),
  );
  matches = found.filter(SHOWN[show]);
  // A tweet that the model got right would otherwise seem to be missing.
  widen.hidden = !wanted || found.length === matches.length;
  widen.textContent = `${thousands(found.length - matches.length)} more in all tweets`;
  turnTo(0);
}

// Matches the text in any case, with any spacing and with any of the marks used as apostrophes.
function loosely(text) {
  const literal = text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const apostrophe = /['`’‘´ʼ]/g;
  return new RegExp(literal.replace(apostrophe, apostrophe.source).replace(/\s+/g, "\\s+"), "i");
}

function turnTo(row) {
  first = row;
  const page = matches.slice(first, first + PAGE);
  list.replaceChildren(...page.map(item));
  status.textContent = page.length
    ? `${thousands(first + 1)}–${thousands(first + page.length)} of ${thousands(matches.length)}`
    : "No tweets match";
  previous.disabled = first === 0;
  next.disabled = first + PAGE >= matches.length;
}

function hasCause(row, number) {
  return (rows.causes[row] >> number) & 1;
}

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function item(row) {
  const label = (number) =>
    element("span", `label c${colours[number] ?? 5}`, labels[number] ?? "no answer");
  const facts = [
    ["true ", label(rows.truth[row])],
    ["predicted ", label(rows.guess[row]), ` ${rows.confidence[row].toFixed(2)}`],
    ...(jaccard(row) === null ? [] : [[`Jaccard ${jaccard(row).toFixed(2)}`]]),
    [`line ${rows.line[row]}`],
  ].map((parts) => element("span", "", ...parts));
  const tags = causes
    .filter((_, number) => hasCause(row, number))
    .map((name) => element("span", "tag", name.toLowerCase()));
  const tweet = Object.assign(element("p", "tweet", ...pieces(row)), { dir: "auto" });
  return element("li", "", tweet, element("p", "about", ...facts, ...tags));
}

// The tweet, cut wherever either span starts or ends, since the two may cross.
function pieces(row) {
  if (!rows.start) return [rows.text[row]];
  const characters = [...rows.text[row]]; // Python's offsets count code points, not UTF-16 units.
  const spans = {
    mark: [rows.trueStart[row], rows.trueEnd[row]],
    u: [rows.start[row], rows.end[row]],
  };
  const cuts = [...new Set([0, ...spans.mark, ...spans.u, characters.length])].sort((a, b) => a - b);
  return cuts.slice(1).map((to, at) => {
    let piece = characters.slice(cuts[at], to).join("");
    for (const [tag, [start, end]] of Object.entries(spans)) {
      if (start <= cuts[at] && to <= end) piece = element(tag, "", piece);
    }
    return piece;
  });
}

function choose(choices) {
  for (const [name, value] of Object.entries(choices)) form.elements[name].value = value;
  filter();
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
widen.addEventListener("click", () => choose({ show: "all" }));
for (const [button, step] of [[previous, -PAGE], [next, PAGE]]) {
  button.addEventListener("click", () => {
    turnTo(first + step);
    form.scrollIntoView({ block: "nearest" });
  });
}
for (const link of document.querySelectorAll("a[data-show]")) {
  link.addEventListener("click", () => {
    form.reset();
    choose(link.dataset);
  });
}
filter();
