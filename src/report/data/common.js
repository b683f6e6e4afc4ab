// The page's scripts are joined in this order: common, address, views, map, tables, platform, findings.
// They share `pipelint`.
// Text from the repository reaches the page only as text nodes, never as markup.
globalThis.pipelint = (() => {
  const data = JSON.parse(document.getElementById("data").textContent);
  const NO_DOMAIN = "(no domain)";
  const COLOURS = ["#3b6fd4", "#0f9488", "#8b5cd6", "#4d9a2a", "#c2509b", "#0b8fb8", "#9a7b2e", "#5560c9"];

  for (const place of data.unseen) Object.assign(place, { severity: "unseen", id: place.place });
  const remarks = [...data.findings, ...data.unseen];
  for (const item of [...data.nodes, ...remarks]) item.domain ||= NO_DOMAIN;
  for (const [index, node] of data.nodes.entries()) {
    Object.assign(node, { index, parents: [], children: [], remarks: [], isJob: ["DAG", "job"].includes(node.kind) });
  }
  for (const [from, to] of data.edges) {
    data.nodes[from].children.push(data.nodes[to]);
    data.nodes[to].parents.push(data.nodes[from]);
  }
  for (const remark of remarks) data.nodes[remark.node]?.remarks.push(remark);

  function groupBy(items, keyOf) {
    const groups = new Map();
    for (const item of items) {
      const key = keyOf(item);
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key).push(item);
    }
    return groups;
  }

  for (const same of groupBy(remarks, (remark) => remark.id).values())
    for (const [index, remark] of same.entries()) if (index > 0) remark.id += `.${index}`;

  // An address has a node's name, which outlasts other changes, and its kind and file only if that is shared.
  const namesakes = groupBy(data.nodes, (node) => node.name);
  const whereIs = (node) => `${node.kind} ${node.place.replace(/:\d+$/, "")}`;
  const nodeKeys = (node) => ({ node: node.name, in: namesakes.get(node.name).length > 1 && whereIs(node) });

  function nodeNamed(name, where) {
    const all = namesakes.get(name) ?? [];
    return all.find((node) => whereIs(node) === where) ?? all.find((node) => node.kind === "model") ?? all[0];
  }

  const sizes = groupBy(data.nodes, (node) => node.domain);
  const rank = (domain) => (domain === NO_DOMAIN ? -1 : (sizes.get(domain)?.length ?? 0));
  const domains = [...new Set([...data.nodes, ...remarks].map((item) => item.domain))].sort(
    (a, b) => rank(b) - rank(a),
  );
  const colours = new Map(domains.map((domain, index) => [domain, COLOURS[index % COLOURS.length]]));
  colours.set(NO_DOMAIN, "#7c8696");

  function fill(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
      if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
      else element.setAttribute(name, value);
    }
    for (const child of children.flat(2)) if (child || child === 0) element.append(child);
    return element;
  }

  const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
  const svg = (tag, attributes, ...children) =>
    fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
  const number = (count) => count.toLocaleString("en-US");

  // Shows the first items, and a button for each further batch: thousands of rows would make the page slow.
  function paged(items, render, size, wrap = (button) => button) {
    if (items.length <= size) return items.map(render);
    const onclick = () => {
      const next = paged(items.slice(size), render, Math.max(size, 100), wrap);
      more.replaceWith(...next);
      next[0].querySelector("a, summary, button")?.focus();
    };
    const more = wrap(
      html("button", { type: "button", class: "more", onclick }, `Show more (${number(items.length - size)} left)`),
    );
    return [...items.slice(0, size).map(render), more];
  }

  return {
    data,
    remarks,
    domains,
    groupBy,
    html,
    svg,
    number,
    paged,
    find: (selector) => document.querySelector(selector),
    countOf: (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`,
    withSeverity: (items, severity) => items.filter((item) => item.severity === severity),
    colourOf: (domain) => `--domain: ${colours.get(domain)}`,
    // Names in backticks become code.
    prose: (text) => text.split("`").map((part, index) => (index % 2 ? html("code", {}, part) : part)),
    nodeKeys,
    nodeNamed,
    nodeLink: (node, text = node.name) =>
      html(
        "a",
        {
          ...pipelint.address.link("lineage", nodeKeys(node)),
          title: `${node.name}
${node.place}`,
        },
        text,
      ),
    groupLink: (path) => pipelint.address.link("lineage", { group: JSON.stringify(path) }),
    remarkLink: (remark, attributes, ...text) =>
      html("a", { ...pipelint.address.link("findings", { finding: remark.id }), ...attributes }, text),
    matcher(query) {
      const words = query.toLowerCase().split(/\s+/);
      return (text) => words.every((word) => text.toLowerCase().includes(word));
    },
  };
})();
