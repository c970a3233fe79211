// The error browser: labelled posts, with true and predicted labels and spans.
const { rows, labels, colours, causes, poorSpan, unit } = data;
const widen = document.getElementById("widen");

const jaccard = (row) => rows.jaccard?.[row] ?? null;
const wrongLabel = (row) => rows.truth[row] !== rows.guess[row];
const wrongSpan = (row) => (jaccard(row) ?? 1) < poorSpan;
const hasCause = (row, number) => (rows.causes[row] >> number) & 1;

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

function select({ search, show, truth, guess, cause, order }) {
  const query = search.trim();
  const pattern = loosely(query);
  sorted[order] ??= [...rows.text.keys()].sort(ORDERS[order]);
  const found = sorted[order].filter(
    (row) =>
      (!truth || rows.truth[row] === +truth) &&
      (!guess || rows.guess[row] === +guess) &&
      (!cause || hasCause(row, +cause)) &&
      (!query || pattern.test(rows.text[row]) || rows.id[row] === query),
  );
  const matches = found.filter(SHOWN[show]);
  // A post that the model got right would otherwise seem to be missing.
  widen.hidden = !query || found.length === matches.length;
  widen.textContent = `${thousands(found.length - matches.length)} more in all posts`;
  return matches;
}

function item(row) {
  const label = (number) =>
    element("span", `label c${colours[number] ?? 5}`, labels[number] ?? "no answer");
  const hasId = rows.id[row] && rows.id[row] !== String(rows.line[row]);
  const facts = [
    ["true ", label(rows.truth[row])],
    ["predicted ", label(rows.guess[row]), ` ${rows.confidence[row]?.toFixed(2) ?? ""}`],
    jaccard(row) !== null && [`Jaccard ${jaccard(row).toFixed(2)}`],
    [`${unit} ${rows.line[row]}`],
    hasId && [`ID ${rows.id[row]}`],
  ].filter(Boolean).map((parts) => element("span", "", ...parts));
  const tags = causes
    .filter((_, number) => hasCause(row, number))
    .map((name) => element("span", "tag", name.toLowerCase()));
  const spans = {
    ...(rows.trueStart && { mark: [rows.trueStart[row], rows.trueEnd[row]] }),
    ...(rows.start && { u: [rows.start[row], rows.end[row]] }),
  };
  return element("li", "", post(rows.text[row], spans), element("p", "about", ...facts, ...tags));
}

for (const link of document.querySelectorAll("a[data-show]")) {
  link.href = `#${new URLSearchParams({ ...link.dataset })}`;
}
const errors = browser(document.getElementById("browser"), select, item);
widen.addEventListener("click", () => errors.choose({ show: "all" }));
