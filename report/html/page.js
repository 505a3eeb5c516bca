// Searches and filters the folded threads. Only a page of them is ever made into elements.
"use strict";
(() => {
  const PAGE = 200;
  const MOST_NAMES = 8;
  const byId = (id) => document.getElementById(id);
  const list = byId("groups");
  const form = byId("filters");
  const groups = JSON.parse(byId("data").textContent);
  const total = groups.reduce((sum, group) => sum + group.ids.length, 0);
  [...list.children].forEach((element, index) => { groups[index].element = element; });

  // The lock whose waiters a link asked for.
  let wantedLock = null;
  let room = PAGE;

  // The markup was escaped as it was written, like that of the first page.
  function elementOf(group) {
    if (!group.element) {
      const template = document.createElement("template");
      template.innerHTML = group.html;
      group.element = template.content.firstElementChild;
    }
    return group.element;
  }

  // What a group's threads have in common: all but the heading and the line of names.
  function textOf(group) {
    const entities = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"' };
    group.text ??= (group.html
      ? group.html.split("</summary>")[1].replace(/<[^>]*>/g, "").replace(/&\w+;/g, (entity) => entities[entity])
      : group.element.lastElementChild.textContent).split("\n").slice(group.ids.length > 1 ? 1 : 0).join("\n").toLowerCase();
    return group.text;
  }

  // The indexes of a group's threads that match, or null for all of them.
  function matchesIn(group, query) {
    const where = (values, test) => values.flatMap((value, index) => (test(value, index) ? index : []));
    if (wantedLock) return where(group.locks, (lock) => lock === wantedLock);
    if (!query) return null;
    if (textOf(group).includes(query)) return null;
    return where(group.names, (name, index) => name.toLowerCase().includes(query) || `#${group.ids[index]}` === query);
  }

  function annotate(group, matches) {
    const summary = elementOf(group).firstElementChild;
    summary.querySelector(".matches")?.remove();
    if (!matches || group.ids.length === 1) return;
    const names = matches.slice(0, MOST_NAMES)
      .map((index) => `${group.names[index] && `"${group.names[index]}" `}#${group.ids[index]}`);
    const note = summary.appendChild(document.createElement("span"));
    note.className = "matches";
    note.textContent = `${matches.length} of them: ${names.join(", ")}${matches.length > MOST_NAMES ? ", …" : ""}`;
  }

  // `wanted` is a group to show even if it lies past the page.
  function refresh(wanted) {
    const states = new Set(new FormData(form).getAll("state"));
    const kind = byId("kind").value;
    const onlyBusy = byId("busy").checked;
    const query = byId("search").value.trim().toLowerCase();
    const elements = [];
    let threads = 0;
    let stacks = 0;
    for (const group of groups) {
      if (!states.has(group.state) || (kind && group.kind !== kind) || (onlyBusy && !group.busy)) continue;
      const matches = matchesIn(group, query);
      if (matches?.length === 0) continue;
      threads += (matches ?? group.ids).length;
      if (++stacks > room && group !== wanted) continue;
      annotate(group, matches);
      elementOf(group).classList.toggle("found", group === wanted);
      elements.push(group.element);
    }
    list.replaceChildren(...elements);
    byId("more").hidden = stacks <= room;
    byId("shown").textContent = `${threads} of ${total} threads${wantedLock ? ` wait for ${wantedLock}` : ""}, ` +
      `in ${stacks} ${stacks === 1 ? "stack" : "stacks"}`;
  }

  function restart() {
    wantedLock = null;
    room = PAGE;
  }

  function reveal(group) {
    group.element.open = true;
    group.element.scrollIntoView();
    group.element.firstElementChild.focus({ preventScroll: true });
  }

  function follow(hash) {
    const [, what, key] = /^#(thread|waiters)-(.+)$/.exec(hash) ?? [];
    const group = what && groups.find((each) => (what === "thread" ? each.ids : each.locks).includes(key));
    if (!group) return;
    form.reset();
    restart();
    if (what === "waiters") wantedLock = key;
    refresh(group);
    if (what === "thread") annotate(group, [group.ids.indexOf(key)]);
    reveal(group);
    if (wantedLock) byId("threads").scrollIntoView();
  }

  const refilter = () => { restart(); refresh(); };
  form.addEventListener("input", refilter);
  byId("kind").addEventListener("change", refilter);
  form.addEventListener("submit", (event) => event.preventDefault());
  byId("clear").addEventListener("click", () => { form.reset(); refilter(); });
  byId("more").addEventListener("click", () => {
    const first = room;
    room += PAGE;
    refresh();
    list.children[first].firstElementChild.focus();
  });
  byId("open").addEventListener("click", () => {
    const opens = [...list.children].some((element) => !element.open);
    for (const element of list.children) element.open = opens;
    byId("open").textContent = opens ? "Close all" : "Open all";
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === byId("search") || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    byId("search").focus();
  });
  // A link to where the page already is changes nothing, and must work all the same.
  document.addEventListener("click", (event) => {
    if (event.target.closest("a")?.getAttribute("href") === location.hash) setTimeout(follow, 0, location.hash);
  });
  addEventListener("hashchange", () => follow(location.hash));
  refresh();
  follow(location.hash);
})();
