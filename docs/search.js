// The site's search. It looks for the query's words as they are typed, so it finds --window and
// actr:modeler, and it loads the index as a script, so it also works from disk.

const MOST_RESULTS = 50;

// Highlighted code has spaces between its parts, and quotation marks come in several kinds.
// A hyphen between letters counts as a space.
const squeezed = (text) => text.toLowerCase().replace(/[\s"'`“”‘’]|(?<=[a-z])-(?=[a-z])/g, "");

function score(section, query) {
  const [title, text] = [squeezed(section.title), squeezed(section.text)];
  const words = query.split(/[\s=:]+/).map(squeezed).filter(Boolean);
  if (!words.length || !words.every((word) => title.includes(word) || text.includes(word))) return 0;
  const whole = squeezed(query);
  const defines = /^(glossary|reference\/(?!api))/.test(section.location);
  return 1 + 10 * title.includes(whole) + 3 * defines + Math.min(text.split(whole).length - 1, 5);
}

function result(section, query) {
  const article = document.createElement("article");
  const link = Object.assign(document.createElement("a"), {
    href: section.location,
    textContent: [...new Set([section.page, section.title])].filter(Boolean).join(": "),
  });
  article.appendChild(document.createElement("h3")).append(link);
  const found = section.text.toLowerCase().indexOf(query.toLowerCase().split(/[\s=]/)[0]);
  const start = Math.max(0, found - 80);
  const excerpt = `${start ? "…" : ""}${section.text.slice(start, start + 240)}…`;
  article.appendChild(document.createElement("p")).append(excerpt);
  return article;
}

function show(sections, query, results) {
  const best = sections
    .map((section) => ({ section, score: score(section, query) }))
    .filter((one) => one.score)
    .sort((a, b) => b.score - a.score)
    .slice(0, MOST_RESULTS);
  results.replaceChildren(...best.map((one) => result(one.section, query)));
  if (query && !best.length) results.append("Nothing was found.");
}

// search/index.js calls this.
function startSearch(sections) {
  const field = document.getElementById("mkdocs-search-query");
  const update = () =>
    show(sections, field.value.trim(), document.getElementById("mkdocs-search-results"));
  field.value = new URLSearchParams(location.search).get("q") ?? "";
  field.addEventListener("input", update);
  update();
}

document.addEventListener("DOMContentLoaded", () => {
  if (document.getElementById("mkdocs-search-results")) {
    document.body.append(Object.assign(document.createElement("script"), { src: "search/index.js" }));
  }
});
