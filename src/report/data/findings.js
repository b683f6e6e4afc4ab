// Lists the findings that the address asks for. It is the last script, and starts the page.
(() => {
  const { data, remarks, address, find, html, paged, prose, countOf, withSeverity, nodeLink, remarkLink } = pipelint;
  const SEVERITIES = ["error", "warning", "note", "unseen"];
  const FILTERS = ["severity", "domain", "search"];
  const FIRST_ROWS = 25;

  function findingRow(remark, isTarget) {
    const { rule, severity, message, help, place, related = [], node, team } = remark;
    const summary = html(
      "summary",
      isTarget ? { class: "target" } : {},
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
        " · ",
        remarkLink(remark, {}, "Link"),
      ),
    ];
    return html("details", isTarget ? { open: "" } : {}, summary, html("div", {}, details));
  }

  // A value that a control does not offer, from the address of another report, stands for all.
  function setControls(state, target) {
    for (const name of FILTERS) find(`#${name}`).value = state.get(name) ?? "";
    find("#severity").value ||= target?.severity === "unseen" ? "unseen" : "finding";
    find("#domain").value ||= "";
  }

  function listFindings(state) {
    const target = remarks.find((remark) => remark.id === state.get("finding"));
    setControls(state, target);
    const [severity, domain, search] = FILTERS.map((name) => find(`#${name}`).value);
    const matches = pipelint.matcher(search);
    const rank = (remark) => (remark === target ? -1 : SEVERITIES.indexOf(remark.severity));
    const found = (severity === "finding" ? data.findings : withSeverity(remarks, severity))
      .filter(
        (one) =>
          (!domain || one.domain === domain) && matches(`${one.rule ?? ""} ${one.message} ${one.place} ${one.team}`),
      )
      .sort((a, b) => rank(a) - rank(b));
    const notice = state.has("finding") && !target ? "The linked finding is not in this report." : "";
    find("#matches").textContent = countOf(found.length, severity === "unseen" ? "place" : "finding");
    find("#list").replaceChildren(
      ...(notice || !found.length ? [html("p", { class: "empty" }, notice || "Nothing to show.")] : []),
      ...paged(found, (remark) => findingRow(remark, remark === target), FIRST_ROWS),
    );
  }

  for (const name of FILTERS) {
    find(`#${name}`).addEventListener("input", () => {
      const keys = Object.fromEntries(FILTERS.map((filter) => [filter, find(`#${filter}`).value]));
      address.go("findings", keys, { isTyping: name === "search" && address.read().has("search") });
    });
  }
  find("#search").addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    find("#list summary")?.focus();
  });
  address.show("findings", listFindings);
  address.start();
})();
