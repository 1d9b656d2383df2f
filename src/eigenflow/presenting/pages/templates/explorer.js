(() => {
  const element = (id) => document.getElementById(id);
  const data = JSON.parse(element("explorer-data").textContent);
  // Plotly reads its own subset of HTML in every text, so users' text is escaped for it.
  const plain = (text) => String(text).replace(/&/g, "&amp;").replace(/</g, "&lt;").replace(/>/g, "&gt;");

  function offer(id, names, chosen) {
    names.forEach((name, position) => element(id).add(new Option(name, position)));
    element(id).value = chosen;
    element(id).addEventListener("change", draw);
  }

  function showLegend(label) {
    element("legend").replaceChildren(...(label?.groups ?? []).map((name, code) => {
      const [entry, dot] = [document.createElement("span"), document.createElement("i")];
      dot.style.background = label.colours[code];
      entry.append(dot, name);
      return entry;
    }));
  }

  function colouring(label) {
    if (!label) return { color: "#0072B2" };
    if (label.groups) return { color: label.codes.map((code) => label.colours[code]) };
    const colorbar = { title: { text: plain(label.name), side: "right" }, thickness: 12 };
    return { color: label.values, colorscale: "Viridis", colorbar };
  }

  function hoverText(label, row) {
    if (!label) return plain(data.ids[row]);
    const value = label.groups ? label.rare[row] ?? label.groups[label.codes[row]] : label.values[row];
    return `${plain(data.ids[row])}<br>${plain(label.name)}: ${plain(value ?? "unknown")}`;
  }

  function draw() {
    const [x, y] = [element("x").value, element("y").value];
    const label = data.labels[element("colour").value - 1];
    const flat = data.scores.length === 1;
    const trace = {
      type: "scatter",
      mode: "markers",
      x: data.scores[x],
      y: flat ? data.ids.map((_, row) => row) : data.scores[y],
      text: data.ids.map((_, row) => hoverText(label, row)),
      hoverinfo: "text",
      marker: {
        size: data.ids.length > 1000 ? 5 : 8,
        opacity: 0.75,
        symbol: data.unusual.map((flag) => (flag ? "diamond" : "circle")),
        ...colouring(label),
      },
    };
    const axis = (component) => ({ title: { text: data.axes[component] }, zerolinecolor: "#ccc", automargin: true });
    const layout = {
      xaxis: axis(x),
      yaxis: flat ? { visible: false } : axis(y),
      margin: { l: 45, r: 10, t: 28, b: 45 },
      hovermode: "closest",
      uirevision: `${x} ${y}`, // a new colouring keeps the zoom
    };
    const buttons = [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d", "resetScale2d", "toImage"]];
    Plotly.react("plot", [trace], layout, { responsive: true, displaylogo: false, modeBarButtons: buttons });
    showLegend(label);
  }

  offer("x", data.axes, 0);
  offer("y", data.axes, Math.min(1, data.axes.length - 1));
  offer("colour", ["none", ...data.labels.map((label) => label.name)], data.coloured ? 1 : 0);
  element("y").parentElement.hidden = data.axes.length === 1;
  element("colour").parentElement.hidden = data.labels.length === 0;
  draw();
})();
