// Fills the header, the scoreboard, the clustered tables and the list of findings.
(() => {
  const { data, remarks, domains, find, html, paged, prose, countOf, number, withSeverity, colourOf, nodeLink } =
    pipelint;
  const SEVERITIES = ["error", "warning", "note", "unseen"];
  const nothing = (text = "–") => html("span", { class: "muted" }, text);
  const wideRow = (content) => html("tr", {}, html("td", { colspan: 10, class: "wide" }, content));

  function showFindings(severity, domain) {
    find("#severity").value = severity;
    find("#domain").value = domain;
    find("#search").value = "";
    listFindings();
    find("#findings").scrollIntoView();
  }

  function countButton(items, severity, domain, ...label) {
    const count = withSeverity(items, severity).length;
    const attributes = {
      type: "button",
      class: `count ${count ? severity : "none"}`,
      onclick: () => showFindings(severity, domain),
    };
    return html("button", attributes, html("b", {}, number(count)), label);
  }

  function showHeader() {
    document.title = `${data.title}: pipelint report`;
    find("#title").textContent = data.title;
    find("#read").textContent = data.read;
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

  function domainRow({ domain, nodes, own }) {
    const models = nodes.filter((node) => node.kind === "model");
    const keyed = nodes.filter((node) => "keyTested" in node);
    const byTeam = pipelint.groupBy(nodes.filter(isScored), (node) => node.team);
    const teams = [...byTeam.keys()].filter(Boolean).sort((a, b) => byTeam.get(b).length - byTeam.get(a).length);
    const owners = [teams.length > 0 && byTeam.has("") && `${number(byTeam.get("").length)} without`, ...teams]
      .filter(Boolean)
      .join(", ");
    const cell = (content) => html("td", { class: "number" }, content);
    const tally = (some) => cell(some.length ? number(some.length) : nothing());
    return html(
      "tr",
      {},
      html(
        "td",
        { class: "dot clipped", style: colourOf(domain), title: domain },
        html("a", { href: pipelint.groupAddress([domain]) }, domain),
      ),
      html("td", { class: "clipped", title: owners }, owners || nothing("none")),
      tally(models),
      tally(nodes.filter((node) => node.kind === "DAG")),
      SEVERITIES.slice(0, 3).map((severity) => cell(countButton(own, severity, domain))),
      html("td", { class: "share" }, share(keyed.filter((node) => node.keyTested).length, keyed.length)),
      html("td", { class: "share" }, share(models.filter((node) => node.contract).length, models.length)),
      cell(countButton(own, "unseen", domain)),
    );
  }

  function showDomains() {
    const nodes = pipelint.groupBy(
      data.nodes.filter((node) => node.counted),
      (node) => node.domain,
    );
    const own = pipelint.groupBy(remarks, (remark) => remark.domain);
    const rows = domains.filter((domain) => nodes.get(domain)?.some(isScored) || own.has(domain));
    const render = (domain) => domainRow({ domain, nodes: nodes.get(domain) ?? [], own: own.get(domain) ?? [] });
    find("#domains").hidden = rows.length === 0;
    find("#domains tbody").append(...paged(rows, render, 12, wideRow));
    find("#domain").append(...rows.map((domain) => html("option", { value: domain }, domain)));
  }

  const costFindings = (node) => node.remarks.filter((remark) => remark.rule?.startsWith("snowflake/"));

  const lines = (texts) => [...new Set(texts)].map((text) => html("div", {}, prose(text)));

  function clusteredRow(node) {
    const { key, suspended, writers, stated } = node.clustering;
    const writes = writers.map(
      ({ what, job, scatters }) => `${what}${job ? ` by ${job}` : ""}${scatters ? "" : ", in key order"}`,
    );
    const rates = writers
      .filter((writer) => writer.rate)
      .map(({ rate, job }) => (writers.length > 1 ? `${rate} (${job})` : rate));
    if (stated) rates.unshift(`${stated.rate}, ${stated.by}`);
    const tags = costFindings(node).map(({ rule, severity, message }) =>
      html("span", { class: `tag ${severity}`, title: message }, rule.split("/")[1]),
    );
    return html(
      "tr",
      {},
      html("td", { class: "dot", style: colourOf(node.domain) }, nodeLink(node)),
      html("td", {}, html("code", {}, key), suspended && html("small", {}, "suspended")),
      html("td", {}, writes.length ? lines(writes) : nothing("no writer found")),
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

  function findingRow({ rule, severity, message, help, place, related = [], node, team }) {
    const summary = html(
      "summary",
      {},
      html("span", { class: `tag ${severity}` }, rule ? severity : "not seen"),
      html("span", { class: "message" }, prose(message), html("div", { class: "place" }, place)),
      html("span", { class: "rule" }, rule),
    );
    const details = [
      help && html("p", {}, html("b", {}, "Help: "), prose(help)),
      related.map((label) => html("p", {}, prose(label.message), " ", html("span", { class: "place" }, label.place))),
      html(
        "p",
        {},
        html("b", {}, "Owner: "),
        team || "none",
        node !== undefined && [" · ", nodeLink(data.nodes[node], "Show on the map")],
      ),
    ];
    return html("details", {}, summary, html("div", {}, details));
  }

  function listFindings() {
    const [severity, domain] = [find("#severity").value, find("#domain").value];
    const matches = pipelint.matcher(find("#search").value);
    const found = (severity === "finding" ? data.findings : withSeverity(remarks, severity))
      .filter(
        (one) =>
          (!domain || one.domain === domain) && matches(`${one.rule ?? ""} ${one.message} ${one.place} ${one.team}`),
      )
      .sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
    find("#matches").textContent = countOf(found.length, severity === "unseen" ? "place" : "finding");
    find("#list").replaceChildren(
      ...(found.length ? paged(found, findingRow, 25) : [html("p", { class: "empty" }, "Nothing to show.")]),
    );
  }

  for (const control of ["#severity", "#domain", "#search"]) find(control).addEventListener("input", listFindings);
  showHeader();
  showDomains();
  showClustered();
  listFindings();
})();
