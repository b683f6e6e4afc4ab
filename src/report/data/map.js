// Draws the lineage map and its panel for the page's address: #node=NAME or #group=PATH.
(() => {
  const {
    data,
    views,
    find,
    html,
    svg,
    paged,
    prose,
    countOf,
    number,
    withSeverity,
    colourOf,
    nodeLink,
    groupLink,
    address,
  } = pipelint;
  const BOX_HEIGHT = 44;
  const LONGEST_NAME = 44;
  const SMALLEST_FIT = 0.6;
  const ruler = document.createElement("canvas").getContext("2d");
  let current;
  let zoom = () => {};

  function shortened(text) {
    const letters = [...text];
    if (letters.length <= LONGEST_NAME) return text;
    return `${letters.slice(0, LONGEST_NAME / 2 - 3).join("")}…${letters.slice(-LONGEST_NAME / 2 - 2).join("")}`;
  }

  function widthOf(text, font) {
    ruler.font = `${font} ${getComputedStyle(document.body).fontFamily}`;
    return ruler.measureText(text).width;
  }

  function summaryOf(nodes) {
    const kinds = pipelint.groupBy(nodes, (node) => node.kind);
    return kinds.size > 2
      ? countOf(nodes.length, "node")
      : [...kinds].map(([kind, some]) => countOf(some.length, kind)).join(", ");
  }

  const describe = (node) => (node.detail && node.detail !== node.kind ? `${node.kind} · ${node.detail}` : node.kind);

  function labelOf(box) {
    const name =
      box.node?.name ??
      (box.path
        .slice(1)
        .map((part) => part || "*")
        .join("/") ||
        box.path[0]);
    const detail = shortened(box.node ? describe(box.node) : summaryOf(box.members));
    const width = Math.max(widthOf(shortened(name), "600 13px"), widthOf(detail, "11px")) + 28;
    return { name, detail, width, height: BOX_HEIGHT };
  }

  function layOut({ boxes, links }) {
    const graph = new dagre.graphlib.Graph();
    graph.setGraph({ rankdir: "LR", nodesep: 14, edgesep: 6, ranksep: 44, marginx: 20, marginy: 20 });
    for (const [index, box] of boxes.entries()) graph.setNode(`${index}`, labelOf(box));
    for (const link of links) graph.setEdge(`${link.from}`, `${link.to}`, { link, weight: link.isRun ? 1 : 3 });
    dagre.layout(graph);
    return graph;
  }

  // A link leaves and enters a box at its side, and passes smoothly through the layout's points between.
  function drawLink(graph, edge) {
    const { link, points } = graph.edge(edge);
    const [from, to] = [graph.node(edge.v), graph.node(edge.w)];
    const way = Math.sign(to.x - from.x);
    const [start, end] = [from.x + (way * from.width) / 2, to.x - (way * to.width) / 2];
    const stops = [{ x: start, y: from.y }, ...points.slice(2, -2), { x: end, y: to.y }];
    const curves = stops.slice(1).map(({ x, y }, index) => {
      const middle = (stops[index].x + x) / 2;
      return `C${middle},${stops[index].y} ${middle},${y} ${x},${y}`;
    });
    const attributes = {
      class: link.isRun ? "link run" : "link",
      d: `M${start},${from.y}${curves.join("")}`,
      "stroke-width": link.isRun ? 1.2 : 1.2 + Math.log10(link.count) * 1.3,
    };
    return { link, element: svg("path", attributes, svg("title", {}, countOf(link.count, "link"))) };
  }

  function drawBadge(box, width) {
    const remarks = box.members.flatMap((node) => node.remarks);
    const [errors, warnings] = [withSeverity(remarks, "error").length, withSeverity(remarks, "warning").length];
    if (errors + warnings === 0) return null;
    const text = number(errors + warnings);
    const size = 11 + 7 * text.length;
    return svg(
      "g",
      { class: `badge ${errors ? "error" : "warning"}`, transform: `translate(${width - size / 2 + 4},0)` },
      svg("rect", { x: -size / 2, y: -8, width: size, height: 17, rx: 8.5 }),
      svg("text", { y: 4.5 }, text),
    );
  }

  function drawBox(box, { name, detail, x, y, width, height }, highlight) {
    const { domain, isJob, kind } = box.members[0];
    const classes = ["box", box.isOutside && "outside", box.node && box.node === current.centre && "centre"];
    const shape = { width, height, rx: box.node && (isJob || kind === "exposure") ? 20 : 6 };
    return svg(
      "a",
      {
        ...(box.node ? address.link("lineage", pipelint.nodeKeys(box.node)) : groupLink(box.path)),
        class: classes.filter(Boolean).join(" "),
        style: colourOf(domain),
        transform: `translate(${x - width / 2},${y - height / 2})`,
        onmouseenter: () => highlight(true),
        onmouseleave: () => highlight(false),
      },
      svg("title", {}, `${name} (${domain})`),
      !box.node && svg("rect", { ...shape, x: 3, y: 3 }),
      svg("rect", shape),
      svg("text", { x: 14, y: 19, class: "name" }, shortened(name)),
      svg("text", { x: 14, y: 34, class: "detail" }, detail),
      drawBadge(box, width),
    );
  }

  // The scale at which a layout would fill the room that the map has.
  function fitOf(graph) {
    const { width, height } = graph.graph();
    return Math.min((find("#canvas").clientWidth - 16) / width, (0.86 * innerHeight - 60) / height);
  }

  // Unless the address says how far to go, a neighbourhood is cut down until all of it can be read at once.
  function neighbourhood(centre, steps) {
    if (steps) return { ...views.around(centre, steps), steps };
    const choices = [{ steps: 2 }, { steps: 1 }, { steps: 1, most: 8 }, { steps: 1, most: 4 }];
    const viewOf = ({ steps, most }) => ({ ...views.around(centre, steps, most), steps });
    return viewOf(choices.find((choice) => fitOf(layOut(viewOf(choice))) >= SMALLEST_FIT) ?? choices.at(-2));
  }

  function draw() {
    const canvas = find("#canvas");
    if (current.boxes.length === 0)
      return canvas.replaceChildren(html("p", { class: "empty" }, "No DAGs, models or tables were found."));
    const graph = layOut(current);
    const links = graph.edges().map((edge) => drawLink(graph, edge));
    const boxes = current.boxes.map((box, index) =>
      drawBox(box, graph.node(`${index}`), (isOn) => {
        for (const { link, element } of links)
          element.classList.toggle("lit", isOn && (link.from === index || link.to === index));
      }),
    );
    const { width, height } = graph.graph();
    const marker = {
      id: "arrow",
      viewBox: "0 0 8 8",
      refX: 8,
      refY: 4,
      markerWidth: 8,
      markerHeight: 8,
      markerUnits: "userSpaceOnUse",
      orient: "auto",
    };
    const arrow = svg("marker", marker, svg("path", { d: "M0,0.5L8,4L0,7.5z" }));
    const picture = svg(
      "svg",
      { viewBox: `0 0 ${width} ${height}` },
      arrow,
      links.map((one) => one.element),
      boxes,
    );
    canvas.replaceChildren(picture);
    let scale = Math.min(1.1, Math.max(SMALLEST_FIT, fitOf(graph)));
    zoom = (factor) => {
      scale = Math.min(2, Math.max(0.2, scale * factor));
      picture.setAttribute("width", width * scale);
      picture.setAttribute("height", height * scale);
    };
    zoom(1);
    const middle = current.centre ? graph.node("0") : { x: 0, y: 0 };
    canvas.scrollTo(middle.x * scale - canvas.clientWidth / 2, middle.y * scale - canvas.clientHeight / 2);
  }

  const section = (title, items, render, size) =>
    items.length > 0 && [
      html("h4", {}, `${title} (${number(items.length)})`),
      html("ul", {}, paged(items, render, size)),
    ];
  const nodeItem = (node) =>
    html("li", { class: "dot", style: colourOf(node.domain) }, nodeLink(node), html("small", {}, node.kind));
  const resultItem = (node) => {
    const item = nodeItem(node);
    item.append(html("div", { class: "place" }, node.place));
    return item;
  };
  const remarkItem = (remark) =>
    html("li", { class: `remark ${remark.severity}` }, pipelint.remarkLink(remark, {}, ...prose(remark.message)));

  function columnItem({ name, type, tests = [], from = [] }) {
    const origins = from.map(([index, column]) =>
      html("div", { class: "origin" }, "← ", nodeLink(data.nodes[index]), `.${column}`),
    );
    const tags = tests.map((test) => html("span", { class: "tag" }, test));
    return html(
      "li",
      { class: "column" },
      html("code", {}, name),
      type && html("small", {}, type),
      tags,
      paged(origins, (one) => one, 3),
    );
  }

  function nodePanel(node) {
    const facts = [describe(node), node.public && "public", node.contract && "contract"].filter(Boolean).join(" · ");
    return [
      html("h3", { class: "target", tabindex: -1 }, node.name),
      html("p", { class: "muted" }, facts),
      html(
        "p",
        { class: "dot", style: colourOf(node.domain) },
        node.domain,
        html("small", {}, node.team || "no owner"),
      ),
      html("p", { class: "place" }, node.place),
      section(
        "Findings",
        node.remarks.filter((remark) => remark.rule),
        remarkItem,
        2,
      ),
      section(node.isJob ? "Writes" : "Read by", node.children, nodeItem, 6),
      section(
        "Run by",
        node.parents.filter((one) => one.isJob),
        nodeItem,
        6,
      ),
      section(
        "Reads",
        node.parents.filter((one) => !one.isJob),
        nodeItem,
        6,
      ),
      section(node.complete ? "Columns" : "Columns known", node.columns, columnItem, 30),
      section("Not seen", withSeverity(node.remarks, "unseen"), remarkItem, 3),
    ];
  }

  function groupPanel({ path, members }) {
    const domains = [...pipelint.groupBy(members, (node) => node.domain)].sort((a, b) => b[1].length - a[1].length);
    const domainItem = ([domain, nodes]) =>
      html(
        "li",
        { class: "dot", style: colourOf(domain) },
        html("a", groupLink([domain]), domain),
        html("small", {}, countOf(nodes.length, "node")),
      );
    return [
      html("h3", { class: "target", tabindex: -1 }, path.filter(Boolean).join(" / ") || "The whole pipeline"),
      html(
        "p",
        { class: "muted" },
        "Open a box for what is in it, or for its neighbours and columns. A dashed line joins a job to what it writes.",
      ),
      path.length === 0 && section("Domains", domains, domainItem, 10),
      section("Nodes, most connected first", views.busiestFirst(members), nodeItem, 25),
    ];
  }

  function showPanel() {
    const query = find("#node-search").value.trim();
    const matches = pipelint.matcher(query);
    const found =
      query && data.nodes.filter((node) => matches(node.name)).sort((a, b) => a.name.length - b.name.length);
    const parts = found
      ? [html("h3", {}, countOf(found.length, "result")), html("ul", {}, paged(found, resultItem, 50))]
      : current.centre
        ? nodePanel(current.centre)
        : groupPanel(current);
    find("#panel").replaceChildren(html("div", {}, parts));
    find("#panel").scrollTop = 0;
    find(".split").classList.toggle("searching", Boolean(found));
  }

  function pathIn(text) {
    try {
      return JSON.parse(text).map(String);
    } catch {
      return [];
    }
  }

  function show(state) {
    const centre = pipelint.nodeNamed(state.get("node"), state.get("in"));
    const group = !centre && views.ofGroup(pathIn(state.get("group")));
    const isLost = !centre && (state.has("node") || (group.members.length === 0 && group.path.length > 0));
    const reach = [1, 2, 3].find((steps) => `${steps}` === state.get("steps"));
    current = centre ? neighbourhood(centre, reach) : isLost ? views.ofGroup([]) : group;
    if (isLost) current.caption = `${state.get("node") ?? group.path.join(" / ")} is not in this report.`;
    find("#reach select").value = current.steps ?? 2;
    const steps = ["All", ...current.path].map(
      (name, depth) => name && html("a", groupLink(current.path.slice(0, depth)), name),
    );
    find("#trail").replaceChildren(...steps.filter(Boolean));
    find("#caption").textContent = current.caption;
    find("#reach").hidden = !centre;
    find("#node-search").value = "";
    draw();
    showPanel();
  }

  find("#node-search").addEventListener("input", showPanel);
  find("#node-search").addEventListener("keydown", (event) => {
    if (event.key === "Enter" && find(".searching")) find("#panel a")?.click();
  });
  // A result may be the node that is shown already, whose address then does not change.
  find("#panel").addEventListener("click", (event) => {
    if (!event.target.closest("a") || !find(".searching")) return;
    find("#node-search").value = "";
    showPanel();
    find("#panel .target").focus();
  });
  find("#reach select").addEventListener("change", (event) =>
    address.go("lineage", { ...pipelint.nodeKeys(current.centre), steps: event.target.value }),
  );
  find("#zoom-in").addEventListener("click", () => zoom(1.25));
  find("#zoom-out").addEventListener("click", () => zoom(0.8));
  address.show("lineage", show);
})();
