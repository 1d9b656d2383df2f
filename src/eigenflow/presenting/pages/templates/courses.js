for (const chart of document.querySelectorAll(".chart")) {
  const course = JSON.parse(chart.nextElementSibling.textContent);
  const marks = { "T²": ["#0072B2", "circle"], Q: ["#D55E00", "diamond"] };
  // A distance that has no limit is always 0 times it.
  const traces = Object.entries(marks).filter(([name]) => course[name].some(Boolean)).map(([name, [color, symbol]]) => ({
    name,
    mode: "markers",
    x: course.numbers,
    y: course[name].map((value) => Math.max(value, 0.001)),
    text: course.ids.map((id, row) => `${plain(id)}: ${name} is ${course[name][row]} times its limit`),
    hoverinfo: "text",
    marker: { color, symbol, opacity: 0.7, size: course.ids.length > 300 ? 4 : 7 },
  }));
  const limit = { mode: "lines", name: "limit", hoverinfo: "skip", line: { color: "#222", dash: "dash", width: 1.5 } };
  traces.push({ ...limit, x: [0, course.numbers.at(-1) + 1], y: [1, 1] });
  const layout = {
    xaxis: { title: { text: "row" }, automargin: true, zeroline: false },
    yaxis: { title: { text: "times the limit" }, type: "log", minorloglabels: "complete", tickformat: "~g", automargin: true },
    margin: { l: 45, r: 10, t: 28, b: 45 },
    legend: { orientation: "h", y: 1, yanchor: "bottom" },
    hovermode: "closest",
    dragmode: isTouch ? false : "zoom",
  };
  Plotly.newPlot(chart, traces, layout, { responsive: true, displayModeBar: false });
}
