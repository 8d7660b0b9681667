// Ties the list of patents to its filters and to the map. Without it, the whole list shows.

const PAGE = 100;
const [search, filter, count, more, map] = ["search", "filter", "count", "more", "map"].map((id) => document.getElementById(id));
const plain = (text) => text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "");
const points = new Map([...(map?.querySelectorAll("circle") ?? [])].map((point) => [point.dataset.row, point]));
const patents = [...document.querySelectorAll("#patents tr[id]")].map((row) => ({
  row,
  point: points.get(row.id),
  tags: row.dataset.tags.split(" "),
  text: plain([...row.cells].map((cell) => cell.textContent).join(" ") + row.cells[0].textContent.replace(/\W/g, "")),
}));
let limit = PAGE;
let chosen = null;

function show() {
  const words = plain(search.value).split(/\s+/);
  const isNarrowed = search.value.trim() !== "" || filter.selectedIndex > 0;
  let matches = 0;
  for (const patent of patents) {
    const isMatch = (!filter.value || patent.tags.includes(filter.value)) && words.every((word) => patent.text.includes(word));
    matches += isMatch;
    patent.row.hidden = !(isMatch && matches <= limit);
    patent.point?.classList.toggle("faded", isNarrowed && !isMatch);
  }
  const sought = search.value.trim() ? `, with “${search.value.trim()}”` : "";
  count.textContent = `${filter.selectedOptions[0].text}${sought}: ${Math.min(matches, limit)} of ${matches} shown.`;
  more.hidden = matches <= limit;
  more.textContent = `Show all ${matches}`;
}

function choose(patent) {
  for (const each of [chosen, patent]) {
    each?.row.classList.toggle("chosen", each === patent);
    each?.point?.classList.toggle("chosen", each === patent);
  }
  chosen = patent;
  if (!map) return;
  if (patent.point) map.append(patent.point);
  const copy = patent.row.cloneNode(true);
  copy.removeAttribute("id");
  copy.hidden = false;
  document.getElementById("pointed").replaceChildren(copy);
}

for (const patent of patents) {
  patent.row.onclick = () => choose(patent);
  if (patent.point) patent.point.onclick = () => choose(patent);
}
search.oninput = filter.onchange = () => {
  limit = PAGE;
  show();
};
more.onclick = () => {
  limit = Infinity;
  show();
};
document.getElementById("controls").hidden = false;
show();
