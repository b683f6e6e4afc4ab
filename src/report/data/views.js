// Chooses what the map draws. A view never has more than a few dozen boxes, however large the pipeline:
// that keeps it readable, and its layout quick. A box is one node, or a group of them.
pipelint.views = (() => {
  const { data, groupBy, countOf, number } = pipelint;
  const MOST_BOXES = 30;
  const MOST_OPENED = 14;
  const MOST_OUTSIDE = 8;
  const MOST_IN_A_STEP = 12;
  const MOST_LINKS = 28;

  for (const node of data.nodes) {
    const folders = node.folder ? node.folder.split("/") : [];
    node.path = [node.domain, ...(node.kind === "model" ? [] : [`${node.kind}s`]), ...folders];
    if (node.path.length === 1) node.path.push("models");
  }

  const degree = (node) => node.parents.length + node.children.length;
  const busiestFirst = (nodes) => [...nodes].sort((a, b) => degree(b) - degree(a));
  const boxOf = (node) => ({ node, members: [node] });
  const membersOf = (path) => data.nodes.filter((node) => path.every((name, depth) => node.path[depth] === name));

  // By the next name of their paths. Nodes whose path ends here are a group of their own, named "".
  function split({ path, members }) {
    const groups = groupBy(members, (node) => node.path[path.length] ?? "");
    if (groups.size === 1 && groups.has("")) return members.map(boxOf);
    return [...groups].map(([name, inside]) =>
      inside.length === 1 ? boxOf(inside[0]) : { path: [...path, name], members: inside },
    );
  }

  // Opens groups, the largest first, for as long as their parts fit.
  function openGroups(start) {
    if (start.members.length <= MOST_BOXES) return start.members.map(boxOf);
    let boxes = split(start);
    for (;;) {
      const fits = (box) => {
        const parts = split(box);
        return (
          boxes.length - 1 + parts.length <= Math.max(MOST_OPENED, boxes.length) && parts.some((part) => part.path)
        );
      };
      const next = boxes
        .filter((box) => box.path)
        .sort((a, b) => b.members.length - a.members.length)
        .find(fits);
      if (!next) return boxes;
      boxes = [...boxes.filter((box) => box !== next), ...split(next)];
    }
  }

  function linksAmong(boxes) {
    const places = new Map(boxes.flatMap((box, index) => box.members.map((node) => [node, index])));
    const links = new Map();
    for (const [node, from] of places) {
      for (const child of node.children) {
        const to = places.get(child);
        if (to === undefined || to === from || (boxes[from].isOutside && boxes[to].isOutside)) continue;
        const link = links.get(`${from} ${to}`) ?? { from, to, count: 0, isRun: node.isJob };
        link.count += 1;
        links.set(`${from} ${to}`, link);
      }
    }
    return [...links.values()].sort((a, b) => b.count - a.count);
  }

  // Of many links the strongest are drawn, and for each box its strongest in and out.
  function view(boxes, notes, mostLinks = MOST_LINKS) {
    const all = linksAmong(boxes);
    const flows = all.filter((link) => !link.isRun);
    const isStrongest = (link, end) => link === flows.find((other) => other[end] === link[end]);
    const isFirstRun = (link) => link === all.find((other) => other.from === link.from);
    const links = all.filter(
      (link, rank) => rank < mostLinks || isStrongest(link, "from") || isStrongest(link, "to") || isFirstRun(link),
    );
    if (links.length < all.length)
      notes.push(`${links.length} of ${number(all.length)} links are drawn, the strongest.`);
    return { boxes, links, caption: notes.join(" ") };
  }

  // What lies next to a group, by domain and top folder.
  function outsideOf(members) {
    const inside = new Set(members);
    const next = new Set(
      members.flatMap((node) => [...node.parents, ...node.children]).filter((node) => !inside.has(node)),
    );
    return [...groupBy(next, (node) => JSON.stringify(node.path.slice(0, 2))).values()]
      .sort((a, b) => b.length - a.length)
      .map((nodes) => ({
        ...(nodes.length === 1 ? boxOf(nodes[0]) : { path: nodes[0].path.slice(0, 2), members: nodes }),
        isOutside: true,
      }));
  }

  function ofGroup(path) {
    const members =
      path.at(-1) === ""
        ? membersOf(path.slice(0, -1)).filter((node) => node.path.length < path.length)
        : membersOf(path);
    const all = openGroups({ path, members: busiestFirst(members) });
    const boxes = [...all].sort((a, b) => b.members.length - a.members.length).slice(0, MOST_BOXES);
    const outside = outsideOf(boxes.flatMap((box) => box.members));
    const hidden = all.length - boxes.length + Math.max(outside.length - MOST_OUTSIDE, 0);
    const notes = hidden ? [`${countOf(hidden, "smaller item")} not drawn.`] : [];
    return { ...view([...boxes, ...outside.slice(0, MOST_OUTSIDE)], notes), path, members };
  }

  // A job is shown but not walked through: all else that it runs has little to do with this node.
  function around(centre, steps, most = MOST_IN_A_STEP) {
    const shown = new Set([centre]);
    const hidden = new Set();
    for (const direction of ["parents", "children"]) {
      let front = [centre];
      for (let step = 0; step < steps; step++) {
        const next = new Set(
          front.flatMap((node) => node[direction]).filter((node) => !shown.has(node) && (step === 0 || !node.isJob)),
        );
        const chosen = busiestFirst(next);
        for (const node of chosen.splice(most)) hidden.add(node);
        for (const node of chosen) shown.add(node);
        front = chosen.filter((node) => !node.isJob);
      }
    }
    const left = [...hidden].filter((node) => !shown.has(node)).length;
    const notes = left ? [`${countOf(left, "more neighbour")} not drawn.`] : [];
    return { ...view([...shown].map(boxOf), notes, 4 * MOST_LINKS), path: centre.path, centre };
  }

  return { ofGroup, around, busiestFirst };
})();
