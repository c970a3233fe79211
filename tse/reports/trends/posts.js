// The list of posts that every link in the page leads to.
const { posts, labels, colours, topics } = data;
const section = document.getElementById("browser");
const canCheck = typeof checks !== "undefined";
const sets = (pairs) => new Map(pairs.map(([name, members]) => [name, new Set(members)]));
const [groups, phrases, reasons, labelFilters] = [
  data.groups, data.phrases, data.reasons, data.labelFilters,
].map(sets);

// Times are whole minutes on the file's own clock, so they are read and written as if in UTC.
const minutes = (text) => Date.parse(`${text}Z`) / 60_000;
const hasClock = posts.time?.some((time) => time % (24 * 60));
const timeOf = (place) => (posts.time?.[place] ?? null) === null
  ? ""
  : new Date(posts.time[place] * 60_000).toISOString().slice(0, hasClock ? 16 : 10).replace("T", " ");
const groupsOf = (place) => [...groups.keys()].filter((name) => groups.get(name).has(place));

const ORDERS = {
  surest: (a, b) => posts.confidence[b] - posts.confidence[a],
  unsurest: (a, b) => posts.confidence[a] - posts.confidence[b],
  oldest: (a, b) => (posts.time[a] ?? 1e12) - (posts.time[b] ?? 1e12),
  newest: (a, b) => (posts.time[b] ?? -1e12) - (posts.time[a] ?? -1e12),
  file: (a, b) => a - b,
};
const sorted = {};

function select(filters) {
  const { search, group, label, topic, from, to, phrase, reason, order } = filters;
  const query = search.trim();
  const pattern = loosely(query);
  const [first, stop] = [from ? minutes(from) : -Infinity, to ? minutes(to) : Infinity];
  const tests = [
    groups.has(group) && ((place) => groups.get(group).has(place)),
    label && ((place) => labelFilters.get(label).has(labels[posts.label[place]])),
    topic && ((place) => topics[posts.topic[place]] === topic),
    (from || to) && ((place) => {
      const time = posts.time[place];
      return time !== null && first <= time && time < stop;
    }),
    phrase && ((place) => phrases.get(phrase)?.has(place)),
    reason && ((place) => reasons.get(reason)?.has(place)),
    query && ((place) => pattern.test(posts.text[place]) || posts.id?.[place] === query),
  ].filter(Boolean);
  sorted[order] ??= [...posts.text.keys()].sort(ORDERS[order]);
  const matches = sorted[order].filter((place) => tests.every((test) => test(place)));

  for (const button of section.querySelectorAll("[data-clears]")) {
    button.hidden = !filters[button.dataset.clears];
    button.textContent = `“${filters[button.dataset.clears]}” ✕`;
  }
  document.getElementById("download-posts").disabled = !matches.length;
  return matches;
}

function item(place) {
  const number = posts.label[place];
  const label = element("span", `label c${colours[number]}`, labels[number]);
  const facts = [
    element("span", "", label, ` ${posts.confidence?.[place].toFixed(2) ?? ""}`),
    ...[
      ...groupsOf(place),
      timeOf(place),
      `row ${posts.row[place]}`,
      posts.id?.[place] && `ID ${posts.id[place]}`,
    ].filter(Boolean).map((fact) => element("bdi", "", fact)),
    element("bdi", "tag", topics[posts.topic[place]]),
  ];
  if (canCheck) facts.push(corrector(place));
  // A neutral post has no words of feeling.
  const hasReason = data.withReasons.includes(labels[number]);
  const text = post(posts.text[place], hasReason ? { mark: [posts.start[place], posts.end[place]] } : {});
  return element("li", "", text, element("p", "about", ...facts));
}

function corrector(place) {
  const buttons = labels.map((label, number) => {
    const button = element("button", `c${colours[number]}`, label);
    button.addEventListener("click", () => checks.correct(place, label));
    return button;
  });
  const made = element("span", "corrector", "Your label:", ...buttons);
  made.dataset.place = place;
  return pressed(made);
}

function pressed(corrector) {
  const chosen = checks.of(+corrector.dataset.place)?.label;
  for (const button of corrector.children) button.ariaPressed = button.textContent === chosen;
  return corrector;
}

function record(place) {
  return {
    row: posts.row[place],
    ...(posts.id && { id: posts.id[place] }),
    ...(posts.time && { time: timeOf(place) }),
    ...(groups.size && { group: groupsOf(place).join("; ") }),
    topic: topics[posts.topic[place]],
    text: posts.text[place],
    // Not "label" and "span", which tse would take for a person's.
    report_label: labels[posts.label[place]],
    report_span: [...posts.text[place]].slice(posts.start[place], posts.end[place]).join(""),
    ...(canCheck && { your_label: checks.of(place)?.label }),
  };
}

const list = browser(section, select, item);
addEventListener("checked", () => section.querySelectorAll(".corrector").forEach(pressed));
for (const button of section.querySelectorAll("[data-clears]")) {
  button.addEventListener("click", () => list.choose({ [button.dataset.clears]: "" }));
}
document.getElementById("clear").addEventListener("click", list.clear);
document.getElementById("download-posts").addEventListener("click", () => {
  download("posts.csv", list.matches().map(record));
});
