// Searches and filters the folded threads. Only a page of them is ever made into elements.
"use strict";
(() => {
  const PAGE = 200;
  const MOST_NAMES = 8;
  const byId = (id) => document.getElementById(id);
  const list = byId("groups");
  const form = byId("filters");
  const stateBoxes = [...form.querySelectorAll("[name=state]")];
  const groups = JSON.parse(byId("data").textContent);
  const total = groups.reduce((sum, group) => sum + group.ids.length, 0);

  // What the view has besides the form: the lock whose waiters a link asked for, the id of the thread
  // that one led to, and how many stacks may be shown.
  let wantedLock = null;
  let wantedThread = null;
  let room = PAGE;

  function create(tag, properties) {
    return Object.assign(document.createElement(tag), properties);
  }

  // A page that was opened from a file may have no clipboard API.
  function copyStack(group, button) {
    const [summary, stack] = ["summary", "pre"].map((part) => group.element.querySelector(part).cloneNode(true));
    summary.querySelector(".matches")?.remove();
    document.addEventListener("copy", (event) => {
      event.clipboardData.setData("text/plain", `${summary.textContent}\n${stack.textContent}`);
      event.preventDefault();
    }, { once: true });
    button.textContent = document.execCommand("copy") ? "Copied" : "Could not copy";
    setTimeout(() => { button.textContent = "Copy"; }, 2000);
  }

  function adopt(group, element) {
    group.element = element;
    const copy = create("button", { type: "button", className: "copy", textContent: "Copy" });
    copy.addEventListener("click", () => copyStack(group, copy));
    const tools = create("div", { className: "tools" });
    tools.append(create("a", { href: `#thread-${group.ids[0]}`, textContent: "Link" }), copy);
    element.firstElementChild.after(tools);
    // The address follows the thread that was last opened by hand.
    element.firstElementChild.addEventListener("click", () => {
      const hash = `#thread-${group.ids[0]}`;
      const next = element.open ? (location.hash === hash ? "#threads" : undefined) : hash;
      setTimeout(saveView, 0, next);
    });
  }

  // The markup was escaped as it was written, like that of the first page.
  function elementOf(group) {
    if (!group.element) adopt(group, create("template", { innerHTML: group.html }).content.firstElementChild);
    return group.element;
  }

  // What a group's threads have in common: all below the heading and the line of names.
  function textOf(group) {
    const entities = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"' };
    group.text ??= (group.html
      ? group.html.split("</summary>")[1].replace(/<[^>]*>/g, "").replace(/&\w+;/g, (entity) => entities[entity])
      : group.element.lastElementChild.textContent).split("\n").slice(group.ids.length > 1 ? 1 : 0).join("\n").toLowerCase();
    return group.text;
  }

  const indexesWhere = (values, test) => values.flatMap((value, index) => (test(value, index) ? index : []));

  // Each of these gives `indexes`, those of a group's threads that match or null for all, and whether one matches exactly.
  function matchLock(group, address) {
    const indexes = indexesWhere(group.ids, (id, index) => group.locks[index] === address || group.held[id]?.includes(address));
    return indexes.length > 0 || !textOf(group).includes(address) ? { indexes, isExact: true } : { indexes: null };
  }

  function matchWords(group, query) {
    const names = (group.lowerNames ??= group.names.map((name) => name.toLowerCase()));
    const exact = indexesWhere(names, (name) => name === query);
    const partly = indexesWhere(names, (name) => name !== query && name.includes(query));
    if (exact.length > 0) return { indexes: [...exact, ...partly], isExact: true };
    if (group.stateNames.includes(query.toUpperCase().replace(" ", "_"))) return { indexes: null, isExact: true };
    return { indexes: textOf(group).includes(query) ? null : partly };
  }

  function match(group, query) {
    if (wantedLock) return { indexes: indexesWhere(group.locks, (lock) => lock === wantedLock) };
    if (!query) return { indexes: null };
    if (/^#\d+$/.test(query)) return { indexes: indexesWhere(group.ids, (id) => `#${id}` === query) };
    const address = /^<?0x0*([0-9a-f]+)>?$/.exec(query);
    return address ? matchLock(group, `0x${address[1]}`) : matchWords(group, query);
  }

  // A thread that has no id of Java's has a negative one, which is only for links.
  function linkToThread(group, index) {
    const [id, name] = [group.ids[index], group.names[index]];
    const textContent = [name && `"${name}"`, id > 0 && `#${id}`].filter(Boolean).join(" ") || '""';
    const link = create("a", { href: `#thread-${id}`, textContent });
    const lock = group.locks[index];
    return byId(`lock-${lock}`) ? [link, " on ", create("a", { href: `#lock-${lock}`, textContent: lock })] : [link];
  }

  function annotate(group, indexes) {
    const summary = elementOf(group).firstElementChild;
    summary.querySelector(".matches")?.remove();
    if (!indexes || group.ids.length === 1) return;
    const names = indexes.slice(0, MOST_NAMES).flatMap((index, at) => [at > 0 ? ", " : "", ...linkToThread(group, index)]);
    summary.appendChild(create("span", { className: "matches" }))
      .append(`${indexes.length} of them: `, ...names, indexes.length > MOST_NAMES ? ", …" : "");
  }

  function matchingGroups() {
    const states = new Set(new FormData(form).getAll("state"));
    const kind = byId("kind").value;
    const onlyBusy = byId("busy").checked;
    const query = byId("search").value.trim().toLowerCase().replace(/^["“](.+)["”]( #\d+)?$/, "$1");
    return groups
      .filter((group) => states.has(group.state) && (!kind || group.kind === kind) && (!onlyBusy || group.busy))
      .map((group) => ({ group, ...match(group, query) }))
      .filter(({ indexes }) => indexes?.length !== 0)
      .sort((a, b) => Boolean(b.isExact) - Boolean(a.isExact));
  }

  const groupOfThread = (id) => groups.find((group) => group.ids.includes(id));

  // The wanted thread is shown even if it lies past the page.
  function refresh() {
    const found = matchingGroups();
    const wanted = wantedThread && groupOfThread(wantedThread);
    const shown = found.filter(({ group }, at) => at < room || group === wanted);
    for (const { group, indexes } of shown) {
      annotate(group, group === wanted ? [group.ids.indexOf(wantedThread)] : indexes);
      group.element.classList.toggle("found", group === wanted);
    }
    list.replaceChildren(...shown.map(({ group }) => group.element));
    const threads = found.reduce((sum, { group, indexes }) => sum + (indexes ?? group.ids).length, 0);
    byId("more").hidden = found.length <= room;
    byId("shown").textContent = `${threads} of ${total} threads${wantedLock ? ` wait for ${wantedLock}` : ""}, ` +
      `in ${found.length} ${found.length === 1 ? "stack" : "stacks"}`;
  }

  function forgetLinks() {
    wantedLock = null;
    wantedThread = null;
    room = PAGE;
  }

  // Each entry of the browser's history keeps its own view, for Back.
  function saveView(hash) {
    history.replaceState({
      search: byId("search").value, kind: byId("kind").value, busy: byId("busy").checked,
      states: stateBoxes.map((box) => box.checked), open: indexesWhere(groups, (group) => group.element?.open),
      wantedLock, wantedThread, room, scroll: scrollY,
    }, "", hash);
  }

  function restoreView(view) {
    byId("search").value = view.search;
    byId("kind").value = view.kind;
    byId("busy").checked = view.busy;
    stateBoxes.forEach((box, index) => { box.checked = view.states[index]; });
    ({ wantedLock, wantedThread, room } = view);
    refresh();
    const open = new Set(view.open);
    groups.forEach((group, index) => { if (group.element) group.element.open = open.has(index); });
    scrollTo(0, view.scroll);
  }

  function follow(hash) {
    const [, what, key] = /^#(thread|waiters)-(.+)$/.exec(hash) ?? [];
    const group = what === "thread" ? groupOfThread(key) : what && groups.find((each) => each.locks.includes(key));
    if (group) {
      form.reset();
      forgetLinks();
      if (what === "thread") wantedThread = key; else wantedLock = key;
      refresh();
      group.element.open = true;
      (wantedLock ? byId("threads") : group.element).scrollIntoView();
      group.element.firstElementChild.focus({ preventScroll: true });
    }
    saveView();
  }

  function refilter() {
    forgetLinks();
    refresh();
    saveView();
  }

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
  document.addEventListener("click", (event) => {
    const hash = event.target.closest("a")?.getAttribute("href");
    if (!hash) return;
    saveView();
    // A link to where the page already is changes nothing, and must work all the same.
    if (hash === location.hash) setTimeout(follow, 0, hash);
  });
  // A link has a new entry, without a view. The browser scrolls to its target only after this event.
  addEventListener("popstate", ({ state }) => setTimeout(() => (state ? restoreView(state) : follow(location.hash))));

  // On paper, a closed stack cannot be opened.
  let closedOnScreen = [];
  addEventListener("beforeprint", () => {
    closedOnScreen = [...document.querySelectorAll("details:not([open])")];
    for (const element of closedOnScreen) element.open = true;
  });
  addEventListener("afterprint", () => { for (const element of closedOnScreen) element.open = false; });

  [...list.children].forEach((element, index) => adopt(groups[index], element));
  form.hidden = false;
  refresh();
  if (history.state) restoreView(history.state); else follow(location.hash);
})();
