// A plotly chart that is updated in place, so it keeps its zoom and never flickers.

function paintChart(root) {
  const { data, layout } = JSON.parse(root.figure);
  const { color, fontFamily } = getComputedStyle(root);
  layout.font = { ...layout.font, color, family: fontFamily };
  layout.modebar = { bgcolor: "rgba(0,0,0,0)", color: "#8b949e", activecolor: color };
  layout.width = root.clientWidth;
  layout.uirevision = root.subject;
  for (const trace of data) if (trace.type === "heatmap") trace.textfont.color = color;
  const config = { displaylogo: false, showSendToCloud: false, modeBarButtons: [["resetScale2d", "toImage"]] };
  return Plotly.react(root, data, layout, config);
}

function chart({ parentElement, data, setTriggerValue }) {
  const root = rootOf(parentElement, "chart");
  if (root.figure === data.figure) return root.cleanup;
  Object.assign(root, { figure: data.figure, subject: data.subject });
  root.style.height = `${data.height}px`;
  library("plotly").then(async () => {
    if (!root.isConnected) return;
    await paintChart(root);
    if (root.observer) return;
    root.observer = watch(root, () => paintChart(root));
    root.on("plotly_click", ({ points: [{ customdata }] }) => {
      if (customdata instanceof Object) setTriggerValue("pick", customdata);
    });
  });
  // Purging at once can throw while the pointer is still over the chart.
  return (root.cleanup = () =>
    setTimeout(() => {
      if (root.isConnected || !root.observer) return;
      root.observer.disconnect();
      Plotly.purge(root);
    }, 1000));
}
