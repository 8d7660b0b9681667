// Ties the list of patents to its filters and to the map. Without it, the whole list shows.

const PAGE = 100;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const YEAR = /^(18|19|20)\d\d$/;
const [search, filter, year, dating, count, more, map] = ["search", "filter", "year", "dating", "count", "more", "map"].map((id) => document.getElementById(id));
const plain = (text) => text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "");
const points = new Map([...(map?.querySelectorAll("circle") ?? [])].map((point) => [point.dataset.row, point]));
const patents = [...document.querySelectorAll("#patents tr[id]")].map((row) => ({
  row,
  point: points.get(row.id),
  tags: row.dataset.tags.split(" "),
  years: row.dataset.years.split(","),
  text: plain([...row.cells].map((cell) => cell.textContent).join(" ") + " " + row.cells[0].textContent.replace(/\W/g, "")),
}));
const yearOf = (patent) => patent.years[dating?.value];
let limit = PAGE;
let chosen = null;

function show() {
  const typed = search.value.trim();
  // A year that is typed alone means the year, and not every number that has those digits.
  const isYear = dating && YEAR.test(typed);
  const words = isYear ? [] : plain(typed).split(/\s+/);
  const years = [...new Set([year.value, isYear && typed])].filter(Boolean);
  const isNarrowed = typed !== "" || years.length > 0 || filter.selectedIndex > 0;
  let matches = 0;
  for (const patent of patents) {
    const isMatch =
      (!filter.value || patent.tags.includes(filter.value)) &&
      years.every((each) => each === yearOf(patent)) &&
      words.every((word) => patent.text.includes(word));
    matches += isMatch;
    patent.row.hidden = !(isMatch && matches <= limit);
    patent.point?.classList.toggle("faded", isNarrowed && !isMatch);
  }
  const scope = [
    filter.selectedOptions[0].text,
    years.length && `of ${years.join(" and ")} by ${dating.selectedOptions[0].dataset.date}`,
    typed && !isYear && `with “${typed}”`,
  ];
  count.textContent = `${scope.filter(Boolean).join(", ")}: ${Math.min(matches, limit)} of ${matches} shown.`;
  more.hidden = matches <= limit;
  more.textContent = `Show all ${matches}`;
}

function showDating() {
  for (const part of document.querySelectorAll("[data-dating]")) part.hidden = part.dataset.dating !== dating.value;
  const years = [...new Set(patents.map(yearOf))].filter(Boolean).sort().reverse();
  const any = dating?.value === "1" ? "Any priority year" : "Any year";
  year.replaceChildren(new Option(any, ""), ...years.map((each) => new Option(each)));
  show();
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

// To the nearest point in the arrow's direction, rather ahead than aside. It begins at the edge.
function moveOnMap(event) {
  if (!ARROWS[event.key] || event.altKey || event.metaKey) return;
  event.preventDefault();
  const [right, down] = ARROWS[event.key];
  const placeOf = ({ cx, cy }) => [cx.baseVal.value, cy.baseVal.value];
  const isOnMap = (patent) => patent?.point?.matches(":not(.faded)");
  const { width, height } = map.viewBox.baseVal;
  const from = isOnMap(chosen) ? placeOf(chosen.point) : [(width * (1 - right)) / 2, (height * (1 - down)) / 2];
  const steps = patents.filter(isOnMap).map((patent) => {
    const [x, y] = placeOf(patent.point).map((value, axis) => value - from[axis]);
    return { patent, ahead: x * right + y * down, aside: Math.abs(x * down + y * right) };
  });
  const cost = ({ ahead, aside }) => ahead + 2 * aside;
  const [nearest] = steps.filter(({ ahead }) => ahead > 0).sort((one, other) => cost(one) - cost(other));
  if (nearest) choose(nearest.patent);
}

// A link to a patent's row finds it, whatever the filters hide.
function followLink() {
  const patent = patents.find(({ row }) => `#${row.id}` === location.hash);
  if (!patent) return;
  search.value = year.value = "";
  filter.value = patent.tags[0];
  limit = Math.max(PAGE, patents.indexOf(patent) + 1);
  show();
  choose(patent);
  patent.row.scrollIntoView({ block: "center" });
}

for (const patent of patents) {
  patent.row.onclick = () => choose(patent);
  if (patent.point) patent.point.onclick = () => choose(patent);
}
search.oninput = filter.onchange = year.onchange = () => {
  limit = PAGE;
  show();
};
more.onclick = () => {
  limit = Infinity;
  show();
};
if (map) map.onkeydown = moveOnMap;
if (dating) dating.onchange = showDating;
window.onhashchange = followLink;
for (const controls of document.querySelectorAll(".controls")) controls.hidden = false;
showDating();
followLink();
