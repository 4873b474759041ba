"use strict";
// Everything from an input enters the page as a text node, never as markup.

const PAGE_SIZE = 100;
const MOST_COPIES_LINKED = 200;
const STAGES = { deposit: "Money comes in", record: "It is recorded", payout: "Money goes out" };
// Controls, and the marks that reorder or hide text.
const UNSEEN = /[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;

const byId = (id) => document.getElementById(id);
const { summary, results } = JSON.parse(byId("data").textContent);
const view = { key: "severity", direction: 1, page: 0, groups: [], chosen: null };

function visible(text) {
  return String(text).replace(UNSEEN, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(Boolean).map((child) => (child instanceof Node ? child : visible(child))));
  return node;
}

async function unpack(name) {
  const bytes = Uint8Array.from(atob(byId(name).textContent), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).blob();
}

// The list

function worstFirst(a, b) {
  return a.severity - b.severity || a.in_baseline - b.in_baseline || b.probability - a.probability;
}

function copyKey(result) {
  return result.fingerprint && !result.history ? `${result.fingerprint} ${result.verdict}` : result;
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

function isWanted(result, words) {
  const verdict = byId("verdict").value;
  if ((verdict && result.verdict !== verdict) || (byId("only-new").checked && result.in_baseline)) return false;
  const searched = [result.id, result.contract, result.scheme, result.fingerprint, result.reason];
  return !words || searched.join("\n").toLowerCase().includes(words);
}

function arrange() {
  const words = byId("search").value.trim().toLowerCase();
  const wanted = results.filter((result) => isWanted(result, words));
  const groups = [...groupBy(wanted, byId("grouped").checked ? copyKey : (result) => result).values()];
  const valueOf = (group) => (view.key === "copies" ? group.length : group[0][view.key]);
  const { compare } = new Intl.Collator();
  view.groups = groups.sort((first, second) => {
    const [a, b] = [valueOf(first), valueOf(second)];
    if (a === null || b === null) return (a === null) - (b === null);
    return view.direction * (typeof a === "string" ? compare(a, b) : a - b);
  });
  for (const heading of document.querySelectorAll("th")) {
    const order = view.direction > 0 ? "ascending" : "descending";
    heading.setAttribute("aria-sort", heading.dataset.key === view.key ? order : "none");
  }
  showPage(0);
}

function showPage(page) {
  view.page = page;
  const [start, total] = [page * PAGE_SIZE, view.groups.length];
  const end = Math.min(start + PAGE_SIZE, total);
  byId("rows").replaceChildren(...view.groups.slice(start, end).map(listRow));
  byId("rows").closest(".scroll").scrollTop = 0;
  byId("range").textContent = total ? `${start + 1} to ${end} of ${total}` : "Nothing matches";
  byId("previous").disabled = page === 0;
  byId("next").disabled = end === total;
}

function listRow(group) {
  const [result] = group;
  const row = element(
    "tr",
    { tabIndex: 0, className: result.in_baseline ? "known" : "", title: result.in_baseline ? "In the baseline" : "" },
    element("td", { className: `severity${result.severity}` }, result.verdict),
    element("td", {}, result.probability?.toFixed(3) ?? "-"),
    element("td", {}, result.contract ?? "-"),
    element("td", { title: visible(result.id) }, element("bdi", { dir: "ltr" }, result.id)),
    element("td", {}, group.length > 1 && group.length),
  );
  row.setAttribute("aria-current", group.includes(view.chosen));
  row.onclick = () => {
    for (const other of byId("rows").children) other.setAttribute("aria-current", other === row);
    showResult(result);
  };
  row.onkeydown = (event) => {
    const target = { Enter: row, ArrowDown: row.nextSibling, ArrowUp: row.previousSibling }[event.key];
    if (!target) return;
    event.preventDefault();
    target.focus();
    target.click();
  };
  return row;
}

// One result

function showResult(result) {
  view.chosen = result;
  const source = result.files.length > 0 && sourceViewer(result);
  const verdict = [
    result.verdict,
    result.probability !== null && `probability ${result.probability.toFixed(3)}`,
    result.scheme && `scheme ${result.scheme}`,
    result.in_baseline && "in the baseline",
  ];
  const warnings = result.warnings.filter((warning) => warning !== result.reason);
  const page = element(
    "article",
    {},
    element("h2", {}, result.contract ?? result.id),
    result.contract && element("p", { className: "faint" }, result.id),
    element("p", { className: `severity${result.severity}` }, verdict.filter(Boolean).join(" \u00b7 ")),
    element("p", {}, result.reason),
    warnings.map((warning) => element("p", { className: "warning" }, warning)),
    section("The money's path", result.evidence.length > 0 && moneyPath(result, source)),
    section("History", result.history && historyOf(result)),
    section("Source", source && source.node),
    section("Copies", copiesOf(result)),
    section("Details", details(result)),
  );
  byId("detail").replaceChildren(page);
  byId("detail").scrollTop = 0;
}

function section(title, content) {
  return content && element("section", {}, element("h3", {}, title), content);
}

function moneyPath(result, source) {
  const place = (step) => (result.files.length > 1 ? `${step.file.split("/").pop()}:` : "line ") + step.line;
  // The deposit and the record are those behind the first payout.
  const stepBox = (step, rank) =>
    element(
      "button",
      { className: `step ${step.role}`, title: visible(step.file), onclick: () => source?.show?.(step, true) },
      element("b", {}, rank ? "It also pays here" : STAGES[step.role]),
      element("code", {}, step.text.replace(/\s+/g, " ")),
      element("span", { className: "faint" }, `${step.function}, ${place(step)}`),
    );
  const stages = [...groupBy(result.evidence, (step) => step.role).values()].flatMap((steps, index) => [
    index > 0 && element("div", { className: "arrow" }),
    element("div", { className: "stage" }, steps.map(stepBox)),
  ]);
  return element("div", { className: "path" }, stages);
}

function sourceViewer(result) {
  const paths = result.files.map(([path]) => path);
  const chooser = element("select", { ariaLabel: "File", hidden: paths.length === 1 });
  for (const path of paths) chooser.append(element("option", {}, path));
  const box = element("div", { className: "source", tabIndex: 0 });

  async function show({ file, line }, reveal) {
    const place = (chooser.selectedIndex = Math.max(0, paths.indexOf(file)));
    const text = await (await unpack(result.files[place][1])).text();
    if (chooser.selectedIndex !== place) return;
    const lines = text.split(/\r\n?|\n/);
    const numbers = element("pre", { className: "numbers" }, lines.map((_, index) => index + 1).join("\n"));
    box.replaceChildren(numbers, markedCode(lines, result.evidence.filter((step) => step.file === paths[place])));
    box.scrollTop = (((line ?? 1) - 4) * numbers.offsetHeight) / lines.length;
    if (reveal) box.scrollIntoView({ block: "nearest" });
  }

  chooser.onchange = () => show({ file: paths[chooser.selectedIndex] });
  show(result.evidence[0] ?? result);
  return { node: element("div", {}, chooser, box), show };
}

// One element for each run of lines, so that a long file stays quick.
function markedCode(lines, steps) {
  const roleAt = (line) => steps.findLast((step) => step.line <= line && line <= step.end_line)?.role;
  const code = element("pre", { className: "code" });
  let start = 0;
  for (let end = 1; end <= lines.length; end++) {
    const role = roleAt(end);
    if (end < lines.length && roleAt(end + 1) === role) continue;
    const run = lines.slice(start, end).join("\n") + "\n";
    code.append(role ? element("mark", { className: role, title: STAGES[role] }, run) : element("span", {}, run));
    start = end;
  }
  return code;
}

function historyOf(result) {
  const picture = result.plot && element("img", { alt: "Money in and out over time, and who gained and lost" });
  if (picture) {
    unpack(result.plot).then((blob) => {
      picture.onload = () => URL.revokeObjectURL(picture.src);
      picture.src = URL.createObjectURL(blob.slice(0, blob.size, "image/png"));
    });
  }
  const { summary: sentence, ...figures } = result.history;
  const facts = Object.entries(figures).map(([name, value]) => [name.replaceAll("_", " "), value]);
  const paragraph = (text) => text && element("p", {}, text);
  return element("div", {}, paragraph(sentence), picture, paragraph(result.no_plot), definitions(facts));
}

function copiesOf(result) {
  const others = copies.get(copyKey(result)).filter((other) => other !== result);
  const link = (other) =>
    element("li", {}, element("button", { className: "link", onclick: () => showResult(other) }, other.id));
  const rest = others.length - MOST_COPIES_LINKED;
  const more = rest > 0 && element("li", {}, `and ${rest} more: search for the fingerprint, without grouping`);
  const links = others.slice(0, MOST_COPIES_LINKED).map(link);
  return others.length > 0 && element("ul", { className: "copies" }, links, more);
}

function details(result) {
  return definitions([
    ["Similar schemes", result.similar.map(({ id, similarity }) => `${id} (${similarity.toFixed(2)})`)],
    ["Fingerprint", result.fingerprint],
    ["Chain", result.chain],
    ["Source SHA-256", result.source_sha256],
    ["Model", `${result.model}, threshold ${result.threshold}`],
  ]);
}

function definitions(pairs) {
  const line = (value) => element("div", {}, typeof value === "object" ? JSON.stringify(value) : String(value));
  const entries = pairs.map(([name, value]) => [name, [value ?? []].flat()]).filter(([, values]) => values.length);
  return element(
    "dl",
    {},
    entries.flatMap(([name, values]) => [element("dt", {}, name), element("dd", {}, values.map(line))]),
  );
}

// Start

results.sort(worstFirst);
const copies = groupBy(results, copyKey);
byId("summary").textContent = summary;
for (const verdict of new Set(results.map((result) => result.verdict))) {
  byId("verdict").append(element("option", {}, verdict));
}
byId("only-new").parentNode.hidden = !results.some((result) => result.in_baseline);
byId("search").oninput = arrange;
for (const id of ["verdict", "grouped", "only-new"]) byId(id).onchange = arrange;
for (const heading of document.querySelectorAll("th")) {
  heading.onclick = () => {
    const { key } = heading.dataset;
    view.direction = key === view.key ? -view.direction : ["probability", "copies"].includes(key) ? -1 : 1;
    view.key = key;
    arrange();
  };
}
byId("previous").onclick = () => showPage(view.page - 1);
byId("next").onclick = () => showPage(view.page + 1);
if (results.length) showResult(results[0]);
arrange();
