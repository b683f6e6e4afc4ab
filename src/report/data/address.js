// The page's state lives in its address, so that reloading, sharing and going back all give the same view.
pipelint.address = (() => {
  const PARTS = {
    lineage: ["node", "in", "group", "steps"],
    findings: ["severity", "domain", "search", "finding"],
    domains: ["sort"],
  };
  const views = new Map();
  const shown = new Map();
  const read = () => new URLSearchParams(location.hash.slice(1));

  // Draws each part whose address has changed.
  function refresh() {
    const address = read();
    for (const [part, draw] of views) {
      const state = JSON.stringify(PARTS[part].map((key) => address.get(key)));
      if (shown.get(part) === state) continue;
      shown.set(part, state);
      draw(address);
    }
  }

  // Sets these keys, and clears the others of their part. Typing replaces the last step of the history.
  function go(part, keys, { isTyping = false } = {}) {
    const address = read();
    for (const key of PARTS[part]) address.delete(key);
    for (const [key, value] of Object.entries(keys)) if (value) address.set(key, value);
    history[isTyping ? "replaceState" : "pushState"](null, "", `#${address}`);
    refresh();
  }

  function reveal(part) {
    const target = document.querySelector(`#${part} .target`) ?? document.querySelector(`#${part} h2`);
    const place = part === "findings" && target.closest("details");
    (place || document.getElementById(part)).scrollIntoView({ block: place ? "center" : "start" });
    target.focus({ preventScroll: true });
  }

  function open(part, keys) {
    go(part, keys);
    reveal(part);
  }

  // A link has an address of its own, for a new tab. Followed here, it keeps the other parts as they are.
  function link(part, keys) {
    const own = new URLSearchParams(Object.entries(keys).filter(([, value]) => value));
    const onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      open(part, keys);
    };
    return { href: `#${own}`, onclick };
  }

  function start() {
    addEventListener("popstate", refresh);
    addEventListener("hashchange", refresh);
    refresh();
    const part = ["findings", "lineage"].find((name) => PARTS[name].some((key) => read().has(key)));
    if (part) reveal(part);
  }

  return { read, go, open, link, start, show: (part, draw) => views.set(part, draw) };
})();
