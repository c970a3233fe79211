// A list of posts under a form of filters, which are kept in the URL after the #.
// It filters every row but draws one page. Posts only ever enter the page as text nodes.
const PAGE = 20;
const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"', "#39": "'" };

const data = JSON.parse(document.getElementById("data").textContent);
const thousands = (number) => number.toLocaleString("en-GB");

// `select` takes the form's values and gives the rows to list, and `item` draws one row.
function browser(section, select, item) {
  const [form, list, status, previous, next] = [
    "form", ".tweets", "[role=status]", "[name=previous]", "[name=next]",
  ].map((selector) => section.querySelector(selector));
  const filters = () => Object.fromEntries(new FormData(form));
  const defaults = filters();
  let matches = [];
  let first = 0;

  function turnTo(place) {
    first = place;
    const page = matches.slice(first, first + PAGE);
    list.replaceChildren(...page.map(item));
    status.textContent = page.length
      ? `${thousands(first + 1)}–${thousands(first + page.length)} of ${thousands(matches.length)}`
      : "No posts match";
    previous.disabled = first === 0;
    next.disabled = first + PAGE >= matches.length;
  }

  function filter() {
    matches = select(filters());
    turnTo(0);
  }

  function fill(values) {
    for (const [name, value] of Object.entries(values)) {
      const field = form.elements[name];
      field.value = value;
      if (field.selectedIndex < 0) field.value = defaults[name]; // as in a link to another report
    }
  }

  function choose(values) {
    fill(values);
    const changed = Object.entries(filters()).filter(([name, value]) => value !== defaults[name]);
    history.replaceState(null, "", `#${new URLSearchParams(changed)}`);
    filter();
  }

  function followUrl() {
    const values = [...new URLSearchParams(location.hash.slice(1))].filter(
      ([name]) => Object.hasOwn(defaults, name),
    );
    fill({ ...defaults, ...Object.fromEntries(values) });
    filter();
    if (values.length) section.scrollIntoView();
  }

  form.addEventListener("input", () => choose({}));
  form.addEventListener("submit", (event) => event.preventDefault());
  for (const [button, step] of [[previous, -PAGE], [next, PAGE]]) {
    button.addEventListener("click", () => {
      turnTo(first + step);
      form.scrollIntoView({ block: "nearest" });
    });
  }
  addEventListener("hashchange", followUrl);
  addEventListener("click", ({ target }) => {
    // A link to the filters that are already chosen changes nothing in the URL.
    if (target.closest("a")?.getAttribute("href") === location.hash) followUrl();
  });
  followUrl();
  return {
    choose,
    clear: () => choose(defaults),
    matches: () => matches,
  };
}

// Matches the text in any case, with any spacing, any apostrophe, and "&" as "&amp;" too.
function loosely(text) {
  const apostrophe = /['`’‘´ʼ]/g;
  const entity = (mark) => Object.keys(ENTITIES).find((name) => ENTITIES[name] === mark);
  const pattern = text
    .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
    .replace(/[&<>"]/g, (mark) => `(?:&${entity(mark)};|${mark})`)
    .replace(apostrophe, `(?:${apostrophe.source}|&#39;)`)
    .replace(/\s+/g, "\\s+");
  return new RegExp(pattern, "i");
}

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

// A post as a paragraph. `spans` maps a tag's name to the range that it wraps, and two may cross.
function post(text, spans = {}) {
  const characters = [...text]; // Python's offsets count code points, not UTF-16 units.
  const edges = new Set([0, ...Object.values(spans).flat(), characters.length]);
  const cuts = [...edges].sort((a, b) => a - b);
  const parts = cuts.slice(1).map((to, at) => {
    const written = characters.slice(cuts[at], to).join("");
    let part = written.replace(/&(amp|lt|gt|quot|#39);/g, (_, name) => ENTITIES[name]);
    for (const [tag, [start, end]] of Object.entries(spans)) {
      if (start <= cuts[at] && to <= end) part = element(tag, "", part);
    }
    return part;
  });
  return Object.assign(element("p", "tweet", ...parts), { dir: "auto" });
}
