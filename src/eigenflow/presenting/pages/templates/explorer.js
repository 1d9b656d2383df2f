(() => {
  const data = JSON.parse(element("explorer-data").textContent);
  const [BLUE, VERMILION, GREY, LIGHT_GREY, FADED] = ["#0072B2", "#D55E00", "#8C8C8C", "#B8B8B8", "#E4E4E4"];
  const [MOST_IN_LEGEND, MOST_IN_HOVER, MOST_NAMED] = [100, 8, 8];
  const FIELDS = ["x", "y", "colour", "search"];
  const everyRow = data.ids.map((_, row) => row);
  const fairRows = everyRow.slice(0, data.drawn);
  const isFlat = data.scores.length === 1;
  let picked = null; // the code of the value that is picked out
  let linked = null; // the row that a link led to
  let zoom = {}; // the ranges that the reader has chosen
  const isSampled = data.drawn < data.rows;
  const number = (count) => count.toLocaleString("en");
  const fetched = new Map(); // by id, the rows that came from `lookUp`

  const axisName = (component) => `${data.names[component]} (${data.shares[component]})`;
  const currentLabel = () => data.labels[element("colour").value - 1];
  const valueOf = (label, row) => (label.numbers ? label.numbers[row] : label.values[label.codes[row]]) ?? null;
  const codeOf = (label, row) => (label?.codes ? label.codes[row] : label && valueOf(label, row) === null ? -1 : 0);
  const placeOf = (row) => [data.scores[element("x").value][row], isFlat ? (row * 0.618) % 1 : data.scores[element("y").value][row]];

  function colourOf(label, code) {
    if (picked !== null && code !== picked) return FADED;
    if (!label) return BLUE;
    return code < 0 ? GREY : label.colours[code] ?? (picked === null ? LIGHT_GREY : VERMILION);
  }

  // Each is a code, its name and its number of rows in the whole table, if that is known.
  function legendEntries(label) {
    const entries = (label?.values ?? []).slice(0, MOST_IN_LEGEND).map((name, code) => [code, name, label.counts?.[code]]);
    return label?.gaps ? [...entries, [-1, "missing", label.gaps]] : entries;
  }

  function buildLegend(label) {
    const buttons = legendEntries(label).map(([code, name, count]) => {
      const [button, dot, text] = ["button", "i", "span"].map((tag) => document.createElement(tag));
      [text.textContent, text.dir, button.value] = [name, "auto", code];
      if (count !== undefined) button.dataset.count = number(count);
      button.addEventListener("click", () => {
        picked = code === picked ? null : code;
        draw();
      });
      button.append(dot, text);
      return button;
    });
    const more = (label?.values?.length ?? 0) - MOST_IN_LEGEND;
    element("legend").replaceChildren(...buttons, more > 0 ? `and ${number(more)} more: find them by name` : "");
    element("legend").classList.remove("open");
    element("unfold").textContent = `Show all ${buttons.length} values`;
    offerUnfolding();
  }

  function offerUnfolding() {
    element("unfold").hidden = element("legend").scrollHeight <= element("legend").clientHeight + 1;
  }

  // The buttons stay, so that the keyboard's focus does.
  function colourLegend(label) {
    for (const button of element("legend").children) {
      button.firstChild.style.background = colourOf(label, Number(button.value));
      button.setAttribute("aria-pressed", Number(button.value) === picked);
    }
  }

  function factsOf(row, most) {
    const shown = [...new Set([element("x").value, element("y").value])];
    const isInPage = (label) => label && (label.numbers ?? label.codes)[row] !== undefined;
    const labels = [...new Set([currentLabel(), ...data.labels])].filter(isInPage);
    const facts = labels.slice(0, most).map((label) => `${apart(label.name)}: ${apart(valueOf(label, row) ?? "missing")}`);
    const score = (k) => (data.scores[k][row] === undefined ? "is not in this page" : Number(data.scores[k][row].toPrecision(3)));
    return [apart(data.ids[row]), ...facts, shown.map((k) => `${data.names[k]} ${score(k)}`).join(", ")];
  }

  // Plotly does not wrap, and would cut a long line at the plot's edge.
  function wrapped(lines) {
    const most = Math.max(Math.floor(element("plot").clientWidth / 17), 16);
    const piece = new RegExp(`.{1,${most}}(?=\\s|$)|.{1,${most}}`, "gu");
    return lines.flatMap((line) => line.match(piece) ?? []).map((line) => plain(line.trim())).join("<br>");
  }

  // A row from outside the sample joins the data, after those that are drawn.
  function adopt(id, own) {
    const row = data.ids.push(id) - 1;
    own.scores.forEach((score, k) => (data.scores[k][row] = score));
    for (const [position, value] of own.labels) data.labels[position].codes[row] = data.labels[position].values.indexOf(value);
    return row;
  }

  function withId(id) {
    const inSample = everyRow.filter((row) => data.ids[row] === id);
    if (!fetched.has(id)) {
      const all = lookUp?.(id) ?? [];
      fetched.set(id, all.length > inSample.length ? all.map((own) => adopt(id, own)) : inSample);
    }
    return fetched.get(id);
  }

  const rowsText = (count, one, many) => `${number(count)} ${count === 1 ? `row ${one}` : `rows ${many}`}`;

  // The rows that match, and what to say of them. An exact id wins, then an exact label, then a
  // part of either, then the words in any labels.
  function search() {
    const typed = element("search").value.trim();
    if (linked !== null) return [[linked], "1 row matches."];
    if (!typed) return [[], ""];
    const exact = [typed, typed.toLowerCase(), typed.toUpperCase()].map(withId).find((rows) => rows.length);
    const isComplete = !isSampled || lookUp;
    if (exact) return [exact, `${rowsText(exact.length, "matches", "match")}${isComplete ? "" : " in this page"}.`];

    const fold = (text) => String(text ?? "").normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
    const query = fold(typed);
    const texts = everyRow.map((row) => [data.ids[row], ...data.labels.map((label) => valueOf(label, row))].map(fold));
    // Where most ids are not in the page, a longer one would be taken for that which was typed.
    const hasParts = (parts) => (own) => parts.every((part) => own.slice(isComplete ? 0 : 1).some((text) => text.includes(part)));
    const tests = [(own) => own[0] === query, (own) => own.includes(query), ...[[query], query.split(/\s+/)].map(hasParts)];
    const found = tests.map((test) => everyRow.filter((row) => test(texts[row])));
    const [rows, isPart] = [found.find((own) => own.length) ?? [], !found[0].length && !found[1].length];
    const totals = data.labels.flatMap((label) =>
      (label.counts ?? []).flatMap((count, code) => (fold(label.values[code]) === query ? [`${rowsText(count, "has", "have")} ${apart(label.name)} ${apart(label.values[code])}`] : [])),
    );
    if (isSampled && totals.length && !found[0].length) {
      return [found[1], `${totals.join(", and ")}. The plot marks the ${number(found[1].length)} in its sample.`];
    }
    const absent = isComplete ? "No row has exactly that id." : `That id is not in this page, which holds ${number(everyRow.length)} of the ${number(data.rows)} rows. scores.parquet has them all.`;
    const where = isSampled ? " in the sample" : "";
    if (!rows.length) return [[], isComplete ? `No row matches${isSampled ? " by its id, and none in the sample by a label" : ""}.` : absent];
    return [rows, `${isPart ? `${absent} ` : ""}${rowsText(rows.length, "matches", "match")}${where}${isPart ? " in part" : ""}.`];
  }

  function pointsTrace(rows, label, isColoured) {
    const spotOf = (row) => `${placeOf(row)} ${codeOf(label, row)}`;
    const counts = new Map();
    for (const row of rows) counts.set(spotOf(row), (counts.get(spotOf(row)) ?? 0) + 1);
    const countOf = new Map(rows.map((row) => [row, counts.get(spotOf(row))]));
    // Crowded spots go underneath, and what is picked out goes on top.
    const isPicked = (row) => codeOf(label, row) === picked;
    rows.sort((a, b) => isPicked(a) - isPicked(b) || countOf.get(b) - countOf.get(a));
    const single = data.drawn > 1000 ? 5 : 8;
    const unit = Math.min(single, 50 / Math.sqrt(Math.max(...counts.values())));
    const shared = (row) => (countOf.get(row) > 1 ? [`one of ${countOf.get(row).toLocaleString("en")} rows here`] : []);
    const colorbar = { title: { text: plain(label?.name), side: "right" }, thickness: 12 };
    const colouring = isColoured
      ? { color: rows.map((row) => label.numbers[row]), cmin: label.range[0], cmax: label.range[1], colorscale: "Viridis", colorbar }
      : { color: rows.map((row) => (label?.numbers && codeOf(label, row) === 0 ? FADED : colourOf(label, codeOf(label, row)))) };
    return {
      mode: "markers",
      x: rows.map((row) => placeOf(row)[0]),
      y: rows.map((row) => placeOf(row)[1]),
      customdata: rows,
      text: rows.map((row) => wrapped([...factsOf(row, MOST_IN_HOVER), ...shared(row)])),
      hoverinfo: "text",
      showlegend: false,
      marker: {
        size: rows.map((row) => Math.max(unit * Math.sqrt(countOf.get(row)), 4)),
        // However many lie on a spot, together they are as see-through as one.
        opacity: rows.map((row) => Math.max(1 - 0.25 ** (1 / countOf.get(row)), 0.01)),
        line: { width: 0 },
        symbol: rows.map((row) => (data.unusual[row] ? "diamond" : "circle")),
        ...colouring,
      },
    };
  }

  function traces(label, found) {
    const hasNumber = (row) => Boolean(label?.numbers) && picked === null && valueOf(label, row) !== null;
    const groups = [[fairRows.filter((row) => !hasNumber(row)), false], [fairRows.filter(hasNumber), true]];
    const rings = {
      ...pointsTrace([...found], null, false),
      marker: { symbol: "circle-open", color: "#000", size: found.length > 50 ? 8 : 16, line: { width: found.length > 50 ? 1 : 2 } },
    };
    return [...groups.filter(([rows]) => rows.length).map(([rows, isColoured]) => pointsTrace(rows, label, isColoured)), rings];
  }

  // The usual rows, those found and those picked out, unless all are asked for.
  function frame(component, found) {
    const [label, isWhole] = [currentLabel(), element("whole").checked];
    const values = fairRows.filter((row) => isWhole || codeOf(label, row) === picked).map((row) => data.scores[component][row]);
    const ends = [...data.ranges[component], ...values, ...found.map((row) => data.scores[component][row])];
    const [low, high] = [Math.min(...ends), Math.max(...ends)];
    return [low - 0.08 * (high - low), high + 0.08 * (high - low)];
  }

  function report(found, message, outside) {
    const beyond = outside && `${outside} extreme ${outside === 1 ? "row lies" : "rows lie"} outside the frame.`;
    element("found").textContent = [message, beyond].filter(Boolean).join(" ");
    element("chosen").textContent = found.length === 1 ? factsOf(found[0]).join(" · ") : "";
    element("whole").parentElement.hidden = !outside && !element("whole").checked;
  }

  // The page's legend is no part of the plot, so the picture gets one of Plotly's.
  function savePicture(plot) {
    const label = currentLabel();
    const entries = legendEntries(label).filter(([code]) => (picked === null ? code < (label.colours?.length ?? 0) : code === picked));
    const keys = entries.map(([code, name]) => [name, colourOf(label, code)]);
    if (picked !== null || label?.values?.length > label?.colours?.length) keys.push(["others", picked === null ? LIGHT_GREY : FADED]);
    const legend = keys.map(([name, color]) => ({ x: [null], y: [null], mode: "markers", name: plain(name), marker: { color, size: 9 } }));
    const place = label?.numbers ? { orientation: "h", y: 1.06 } : { title: { text: plain(label?.name ?? "") } };
    const figure = { data: [...plot.data, ...legend], layout: { ...plot.layout, showlegend: true, legend: place } };
    Plotly.downloadImage(figure, { format: "png", width: 1000, height: 640, filename: "scores" });
  }

  function draw() {
    const [x, y, label, [matched, message]] = [element("x").value, element("y").value, currentLabel(), search()];
    const found = matched.filter((row) => !placeOf(row).includes(undefined));
    const axis = (component) => ({ title: { text: axisName(component) }, range: frame(component, found), zerolinecolor: "#ccc", automargin: true });
    const name = (row) => ({ x: placeOf(row)[0], y: placeOf(row)[1], text: wrapped([data.ids[row]]), bgcolor: "#fffd", ay: -30, ax: 0, standoff: 8 });
    const layout = {
      xaxis: axis(x),
      yaxis: isFlat ? { visible: false, range: [-0.2, 1.2] } : axis(y),
      annotations: found.length <= MOST_NAMED ? found.map(name) : [],
      margin: { l: 45, r: 10, t: 28, b: 45 },
      hovermode: "closest",
      hoverlabel: { align: "left" },
      dragmode: element("plot").layout?.dragmode ?? (isTouch ? false : "zoom"),
    };
    const isOutside = (row) => [layout.xaxis, layout.yaxis].some(({ range }, k) => placeOf(row)[k] < range[0] || placeOf(row)[k] > range[1]);
    report(matched, message, fairRows.filter(isOutside).length);
    for (const [key, range] of Object.entries(zoom)) layout[key].range = [...range];
    // Plotly's own would return to the ranges of the first plot that it drew.
    const reset = { name: "reset", title: "Reset axes", icon: Plotly.Icons.home, click: unzoom };
    const save = { name: "toImage", title: "Download plot as a PNG", icon: Plotly.Icons.camera, click: savePicture };
    const modeBarButtons = [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d", reset, save]];
    Plotly.react("plot", traces(label, found), layout, { responsive: true, displaylogo: false, displayModeBar: true, doubleClick: false, modeBarButtons });
    colourLegend(label);
    remember();
  }

  function unzoom() {
    zoom = {};
    draw();
  }

  function remember() {
    history.replaceState({ picked, linked, ...Object.fromEntries(FIELDS.map((id) => [id, element(id).value])) }, "");
  }

  function offer(id, names, chosen) {
    names.forEach((name, position) => element(id).add(new Option(name, position)));
    element(id).value = chosen;
  }

  offer("x", data.names.map((_, k) => axisName(k)), 0);
  offer("y", data.names.map((_, k) => axisName(k)), isFlat ? 0 : 1);
  offer("colour", ["none", ...data.labels.map((label) => label.name)], data.coloured ? 1 : 0);
  element("y").parentElement.hidden = isFlat;
  element("colour").parentElement.hidden = data.labels.length === 0;
  // After Back or Forward, the menus and the plot are both as they were left.
  if (history.state && FIELDS.slice(0, 3).every((id) => element(id).options[history.state[id]])) {
    ({ picked, linked } = history.state);
    for (const id of FIELDS) element(id).value = history.state[id];
  }
  buildLegend(currentLabel());
  draw();

  const on = (target, event, change) => target.addEventListener(event, () => (change?.(), draw()));
  for (const id of ["x", "y", "whole"]) on(element(id), "change", () => (zoom = {}));
  on(element("colour"), "change", () => ((picked = null), buildLegend(currentLabel())));
  on(element("search"), "input", () => ((linked = null), (zoom = {})));
  for (const link of document.querySelectorAll("[data-listed]")) {
    on(link, "click", () => ((zoom = {}), (element("search").value = data.ids[(linked = data.listed[link.dataset.listed])])));
  }
  addEventListener("hashchange", remember);
  addEventListener("resize", offerUnfolding);
  element("unfold").addEventListener("click", () => {
    element("legend").classList.add("open");
    element("legend").firstChild.focus({ preventScroll: true });
    offerUnfolding();
  });
  element("plot").on("plotly_doubleclick", unzoom);
  element("plot").on("plotly_relayout", (change) => {
    for (const key of ["xaxis", "yaxis"]) {
      if (Object.keys(change).some((name) => name.startsWith(`${key}.range`))) zoom[key] = [...element("plot").layout[key].range];
    }
  });
  element("plot").on("plotly_click", ({ points }) => (element("chosen").textContent = factsOf(points[0].customdata).join(" · ")));
})();
