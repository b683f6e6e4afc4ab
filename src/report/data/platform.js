// Fills the routes and the maintenance tax.
(() => {
  const { data, find, html, paged, number, nodeLink } = pipelint;
  const muted = (text) => html("span", { class: "muted" }, text);
  const cell = (...content) => html("td", {}, content);
  const wideRow = (content) => html("tr", {}, html("td", { colspan: 7, class: "wide" }, content));

  function linkTo(kind, name) {
    const node = data.nodes.find((one) => one.kind === kind && one.name === name);
    return node ? nodeLink(node) : name;
  }

  function routeRow({ table, topic, sink, landing, sources, replay, deadLetters }) {
    const places = sources.map((name) => html("div", {}, linkTo("source", name)));
    return html(
      "tr",
      {},
      cell(linkTo("table", table)),
      cell(topic ? linkTo("topic", topic) : muted("not known")),
      cell(places.length ? places : landing || muted(sink ? "not known" : "no sink found")),
      cell(replay ?? muted("not declared")),
      cell(deadLetters || muted(deadLetters === "" ? "none" : "not known")),
    );
  }

  function taxRow(domain, part, hours) {
    const figures = [
      hours.tickets,
      hours.coordination_hours,
      hours.engineering_hours,
      hours.pager_hours,
      hours.open_findings,
    ];
    const cells = figures.map((figure) => html("td", { class: "number" }, figure === undefined ? "" : number(figure)));
    return html("tr", {}, cell(domain), cell(part), cells);
  }

  function showTax({ domains, no_domain, open, note }) {
    const name = (share) => html("b", {}, share.domain ?? "(no domain)");
    const rows = [...domains, no_domain]
      .filter((share) => share.tickets > 0)
      .flatMap((share) => [
        taxRow(name(share), html("b", {}, "all closed"), share),
        ...share.buckets.map((hours) => taxRow("", hours.bucket, hours)),
        ...share.months.map((hours) => taxRow("", muted(hours.month), hours)),
      ]);
    rows.push(...open.map((hours) => taxRow(name(hours), "still open", hours)));
    find("#tax tbody").append(...paged(rows, (row) => row, 24, wideRow));
    find("#tax p").textContent = note;
  }

  find("#routes").hidden = data.routes.length === 0;
  find("#routes tbody").append(...paged(data.routes, routeRow, 10, wideRow));
  find("#tax").hidden = !data.tax;
  if (data.tax) showTax(data.tax);
})();
