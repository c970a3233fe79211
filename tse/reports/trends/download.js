// Saves records as a CSV file, whose columns are the first record's keys.
function download(name, records) {
  // Of the posts that open with a mention, only those with a call or a link could run.
  const formula = /^\s*(?:[=+-](?![\d.]*$)|@.*(?:\w\s*\(|\||['\]]\w*!\$?[a-z]))/is;
  const cell = (value) => {
    const text = String(value ?? "");
    return `"${formula.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
  };
  const columns = Object.keys(records[0]);
  const lines = [columns, ...records.map((record) => columns.map((column) => record[column]))];
  // The byte-order mark tells Excel that it is UTF-8.
  const parts = ["\ufeff", ...lines.map((line) => `${line.map(cell).join(",")}\r\n`)];
  const href = URL.createObjectURL(new Blob(parts, { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
