// Fills the header, the scoreboard and the clustered tables.
(() => {
  const { data, remarks, domains, find, html, paged, prose, countOf, number, withSeverity, colourOf, nodeLink } =
    pipelint;
  const { address } = pipelint;
  const SEVERITIES = ["error", "warning", "note", "unseen"];
  const nothing = (text = "–") => html("span", { class: "muted" }, text);
  const wideRow = (content) => html("tr", {}, html("td", { colspan: 10, class: "wide" }, content));

  function countButton(items, severity, domain, ...label) {
    const count = withSeverity(items, severity).length;
    const attributes = {
      type: "button",
      class: `count ${count ? severity : "none"}`,
      onclick: () => address.open("findings", { severity, domain }),
    };
    return html("button", attributes, html("b", {}, number(count)), label);
  }

  function showHeader() {
    document.title = `${data.title}: pipelint report`;
    find("#title").textContent = data.title;
    const counted = pipelint.groupBy(
      data.nodes.filter((node) => node.counted),
      (node) => node.kind,
    );
    const counts = ["DAG", "model", "snapshot", "seed", "table"]
      .filter((kind) => counted.has(kind))
      .map((kind) => countOf(counted.get(kind).length, kind));
    const disabled = data.disabled ? `, and leaves out ${countOf(data.disabled, "disabled model")}` : "";
    find("#read").textContent =
      `Shows ${counts.join(", ") || "nothing"}${disabled} (${countOf(data.files, "file")} read).`;
    const names = ["errors", "warnings", "notes", "not seen"];
    find("#totals").append(...SEVERITIES.map((severity, index) => countButton(remarks, severity, "", names[index])));
  }

  function share(part, whole) {
    if (whole === 0) return nothing();
    const bar = html("span", { class: "bar" }, html("span", { style: `width: ${(100 * part) / whole}%` }));
    return [bar, `${number(part)} of ${number(whole)}`];
  }

  // An exposure's owner only reads the domain's data.
  const isScored = (node) => node.kind === "DAG" || node.kind === "model";

  // Each cell, with the value that it is sorted by.
  function domainCells({ domain, nodes, own }) {
    const models = nodes.filter((node) => node.kind === "model");
    const keyed = nodes.filter((node) => "keyTested" in node);
    const byTeam = pipelint.groupBy(nodes.filter(isScored), (node) => node.team);
    const teams = [...byTeam.keys()].filter(Boolean).sort((a, b) => byTeam.get(b).length - byTeam.get(a).length);
    const owners = [teams.length > 0 && byTeam.has("") && `${number(byTeam.get("").length)} without`, ...teams]
      .filter(Boolean)
      .join(", ");
    const cell = (value, content) => ({ value, element: html("td", { class: "number" }, content) });
    const tally = (some) => cell(some.length, some.length ? number(some.length) : nothing());
    const count = (severity) => cell(withSeverity(own, severity).length, countButton(own, severity, domain));
    const part = (all, fits) => {
      const some = all.filter(fits).length;
      return {
        value: all.length ? some / all.length : -1,
        element: html("td", { class: "share" }, share(some, all.length)),
      };
    };
    const isOnMap = data.nodes.some((node) => node.domain === domain);
    const link = html("a", isOnMap ? pipelint.groupLink([domain]) : address.link("findings", { domain }), domain);
    return [
      { value: domain, element: html("td", { class: "dot", style: colourOf(domain) }, link) },
      { value: owners, element: html("td", { class: "clipped", title: owners }, owners || nothing("none")) },
      tally(models),
      tally(nodes.filter((node) => node.kind === "DAG")),
      ...SEVERITIES.slice(0, 3).map(count),
      part(keyed, (node) => node.keyTested),
      part(models, (node) => node.contract),
      count("unseen"),
    ];
  }

  // Names rise and numbers fall, or the other way after a "-". Ties go to the domain with the graver findings.
  function sortDomains(rows, order) {
    const headers = [...document.querySelectorAll("#domains th")];
    const columnOf = (name) => headers.findIndex((header) => header.dataset.sort === name);
    const compare = (a, b, column) =>
      typeof a[column].value === "string"
        ? a[column].value.localeCompare(b[column].value)
        : b[column].value - a[column].value;
    const [chosen, way] = [Math.max(columnOf(order.replace("-", "")), 0), order.startsWith("-") ? -1 : 1];
    rows.sort(
      (a, b) => way * compare(a, b, chosen) || compare(a, b, columnOf("errors")) || compare(a, b, columnOf("warnings")),
    );
    for (const [column, header] of headers.entries()) {
      const rises = column < 2 === (way === 1);
      header.ariaSort = column === chosen ? (rises ? "ascending" : "descending") : null;
    }
    find("#domains tbody").replaceChildren(
      ...paged(
        rows,
        (cells) =>
          html(
            "tr",
            {},
            cells.map((cell) => cell.element),
          ),
        12,
        wideRow,
      ),
    );
  }

  function showDomains() {
    const nodes = pipelint.groupBy(
      data.nodes.filter((node) => node.counted),
      (node) => node.domain,
    );
    const own = pipelint.groupBy(remarks, (remark) => remark.domain);
    const names = domains.filter((domain) => nodes.get(domain)?.some(isScored) || own.has(domain));
    const rows = names.map((domain) =>
      domainCells({ domain, nodes: nodes.get(domain) ?? [], own: own.get(domain) ?? [] }),
    );
    const order = () => address.read().get("sort") ?? "errors";
    find("#domains").hidden = rows.length === 0;
    find("#domain").append(...names.map((domain) => html("option", { value: domain }, domain)));
    for (const header of document.querySelectorAll("#domains th")) {
      const { sort } = header.dataset;
      const onclick = () => address.go("domains", { sort: order() === sort ? `-${sort}` : sort });
      header.replaceChildren(html("button", { type: "button", onclick }, header.textContent));
    }
    address.show("domains", () => sortDomains([...rows], order()));
  }

  const costFindings = (node) => node.remarks.filter((remark) => remark.rule?.startsWith("snowflake/"));

  const lines = (texts) => [...new Set(texts)].map((text) => html("div", {}, prose(text)));

  function clusteredRow(node) {
    const { key, suspended, writers, stated, credits, traffic, setBy } = node.clustering;
    const jobLink = (job) => {
      const runner = node.parents.find(
        (one) => one.isJob && [one.name, `DAG ${one.name}`].includes(job.replaceAll("`", "")),
      );
      return runner ? nodeLink(runner, prose(job)) : prose(job);
    };
    const writes = [
      ...pipelint.groupBy(writers, ({ what, job, scatters }) => `${what} ${job} ${scatters}`).values(),
    ].map(([{ what, job, scatters }]) =>
      html("div", {}, what, job && [" by ", jobLink(job)], !scatters && ", in key order"),
    );
    const rates = writers
      .filter((writer) => writer.rate)
      .map(({ rate, job }) => (writers.length > 1 ? `${rate} (${job})` : rate));
    if (stated) rates.unshift(`${stated.rate}, ${stated.by}`);
    const tags = costFindings(node).map((remark) =>
      pipelint.remarkLink(
        remark,
        { class: `tag ${remark.severity}`, title: remark.message },
        remark.rule.split("/")[1],
      ),
    );
    return html(
      "tr",
      {},
      html("td", { class: "dot", style: colourOf(node.domain) }, nodeLink(node)),
      html(
        "td",
        {},
        html("code", {}, key),
        suspended && html("small", {}, "suspended"),
        (credits || traffic) && lines([credits, traffic, setBy && `set by ${setBy}`].filter(Boolean)),
      ),
      html("td", {}, writes.length ? writes : nothing("no writer found")),
      html("td", {}, rates.length ? lines(rates) : nothing("not known")),
      html("td", {}, tags),
    );
  }

  function showClustered() {
    const perDay = ({ clustering }) =>
      Math.max(0, clustering.stated?.perDay ?? 0, ...clustering.writers.map((one) => one.perDay ?? 0));
    const weight = (node) => costFindings(node).reduce((sum, remark) => sum + (remark.severity === "note" ? 1 : 10), 0);
    const tables = data.nodes
      .filter((node) => node.clustering && node.counted)
      .sort((a, b) => perDay(b) - perDay(a) || weight(b) - weight(a));
    find("#clustered").hidden = tables.length === 0;
    find("#clustered tbody").append(...paged(tables, clusteredRow, 10, wideRow));
  }

  showHeader();
  showDomains();
  showClustered();
})();
