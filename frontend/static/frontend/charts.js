// Draws each chart from the table beside it, so that the two always show the same numbers and links.
"use strict";

// Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8b929b"];
const SYMBOLS = ["circle", "square", "triangle", "diamond", "star", "cross", "wye"];
const KINDS = ["member", "combiner", "consensus", "uploaded", "baseline", "summary"];
const STYLE = { fontSize: "12px", fontFamily: "Inter, system-ui, sans-serif" };

function readTable(table) {
  const cell = (element) => ({
    text: element.textContent,
    value: element.dataset.value === undefined ? NaN : Number(element.dataset.value),
    href: element.querySelector("a")?.href,
  });
  return {
    columns: [...table.tHead.rows[0].cells].map((heading) => heading.textContent),
    rows: [...table.tBodies[0].rows].map((row) => [...row.cells].map(cell)),
  };
}

const shorten = (label) => (label.length > 36 ? `${label.slice(0, 35)}…` : label);
const room = (labels) => 14 + 6.9 * d3.max(labels, (label) => shorten(label).length);
// Rows are placed by position, as two may have the same label.
const namedAxis = (labels, label) => ({ domain: d3.range(labels.length), tickFormat: (i) => shorten(labels[i]), tickSize: 0, label });

function intervals({ rows }, spec, width) {
  const labels = rows.map((row) => row[0].text);
  const kind = (row) => (spec.series ? row[spec.series].text : KINDS[0]);
  const y = (_, index) => index;
  const left = room(labels);
  return Plot.plot({
    style: STYLE,
    width: Math.max(width, left + 300),
    height: 19 * rows.length + 55,
    marginLeft: left,
    marginRight: spec.series ? 85 : 20,
    marginBottom: 42,
    x: { label: spec.x, labelAnchor: "center", labelArrow: "none", grid: true, nice: true },
    y: namedAxis(labels, null),
    color: { domain: KINDS, range: [COLOURS[0], COLOURS[2], COLOURS[5], COLOURS[3], COLOURS[6], COLOURS[6]] },
    marks: [
      Plot.ruleY(rows, { y, x1: (row) => row[spec.low].value, x2: (row) => row[spec.high].value, stroke: kind, strokeWidth: 2 }),
      Plot.dot(rows, {
        y, x: (row) => row[spec.value].value, fill: kind, r: 4.5,
        href: (row) => row[spec.value].href, title: (row) => `${row[0].text}: ${row[spec.value].text}`,
      }),
      spec.series ? Plot.text(rows, { y, text: kind, frameAnchor: "right", textAnchor: "start", dx: 12, opacity: 0.7 }) : null,
    ],
  });
}

function bars({ rows }, spec, width) {
  const labels = rows.map((row) => row[0].text);
  const left = room(labels);
  return Plot.plot({
    style: STYLE,
    width: Math.max(width, left + 220),
    height: 30 * rows.length + 55,
    marginLeft: left,
    marginBottom: 42,
    x: { label: spec.x, labelAnchor: "center", labelArrow: "none", grid: true, nice: true },
    y: namedAxis(labels, null),
    marks: [
      Plot.barX(rows, { y: (_, index) => index, x: (row) => row[spec.value].value, fill: COLOURS[0], href: (row) => row[spec.value].href }),
      Plot.ruleX([0]),
    ],
  });
}

function curve({ rows }, spec, width) {
  const place = { x: (row) => row[spec.across].value, y: (row) => row[spec.value].value };
  const gap = (place.x(rows[0]) - place.x(rows.at(-1))) / 25;
  const apart = rows.filter((row, index) => !index || place.x(rows[index - 1]) - place.x(row) > gap);
  const domain = spec.diagonal ? [0, 100] : undefined;
  return Plot.plot({
    style: STYLE,
    width,
    height: 330,
    margin: 46,
    marginTop: 28,
    x: { label: spec.x, labelAnchor: "center", labelArrow: "none", grid: true, nice: true, domain },
    y: { label: spec.y, labelArrow: "none", grid: true, nice: true, domain },
    r: { range: [2, 11] },
    marks: [
      spec.diagonal ? Plot.line([[0, 0], [100, 100]], { strokeDasharray: "4 4", strokeOpacity: 0.5 }) : null,
      Plot.line(rows, { ...place, stroke: COLOURS[0] }),
      Plot.dot(rows, {
        ...place, fill: COLOURS[0], r: spec.size ? (row) => row[spec.size].value : 4.5,
        href: (row) => row[spec.value].href, title: (row) => `${row[0].text}: ${row[spec.value].text}`,
      }),
      spec.labels ? Plot.text(apart, { ...place, text: (row) => row[0].text, textAnchor: "start", dx: 6, dy: -8, fontSize: 10 }) : null,
    ],
  });
}

function lines({ columns, rows }, spec, width) {
  const points = rows.flatMap(([name, ...cells]) => cells.map((cell, index) => ({ name: name.text, x: columns[index + 1], ...cell })));
  const names = rows.map((row) => row[0].text);
  // Labels that would overlap are slanted, and the key moves down for them.
  const across = columns.slice(1);
  const slant = room(across) * across.length > width ? 0.7 * room(across) : 0;
  // The key is drawn inside the chart, so that the saved SVG has it.
  const key = (name, index) => {
    const place = { frameAnchor: "bottom-left", dy: 58 + slant + 17 * index };
    return [
      Plot.dot([name], { ...place, fill: (d) => d, symbol: (d) => d, r: 4 }),
      Plot.text([name], { ...place, dx: 12, lineAnchor: "middle" }),
    ];
  };
  return Plot.plot({
    style: STYLE,
    width,
    height: 340 + slant + 17 * names.length,
    marginLeft: 46,
    marginTop: 28,
    marginBottom: 58 + slant + 17 * names.length,
    x: { label: spec.x, type: "point", domain: across, tickFormat: shorten, tickRotate: slant ? -45 : 0, labelOffset: 38 + slant, padding: 0.2 },
    y: { label: spec.y, labelArrow: "none", grid: true, nice: true },
    color: { domain: names, range: COLOURS },
    symbol: { domain: names, range: SYMBOLS },
    marks: [
      Plot.ruleY([0]),
      Plot.line(points, { x: "x", y: "value", stroke: "name" }),
      Plot.dot(points, { x: "x", y: "value", fill: "name", symbol: "name", r: 4, href: "href", title: (p) => `${p.name}: ${p.text}` }),
      ...names.flatMap(key),
    ],
  });
}

function heatmap({ columns, rows }, spec, width) {
  const across = columns.slice(1);
  const down = rows.map((row) => row[0].text);
  // The diagonal of a clustered matrix is trivially the highest, and would use up the colour scale.
  const cells = rows
    .flatMap((row, y) => row.slice(1).map((cell, x) => ({ ...cell, x, y })))
    .filter((cell) => !Number.isNaN(cell.value) && !(spec.merges && cell.x === cell.y));
  const [least, most] = d3.extent(cells, (cell) => cell.value);
  const colour = d3.scaleSequential([spec.zero || least === most ? 0 : least, most || 1], (t) => d3.interpolateYlGnBu(0.04 + 0.86 * t));
  const left = room(down) + 22;
  const right = spec.merges ? 130 : 20;
  const bottom = 0.72 * room(across) + 42;
  const side = Math.max(13, Math.min(32, 230 / across.length), Math.min(76, (width - left - right) / across.length));
  const tall = Math.min(side, spec.merges ? 56 : 32);
  const top = 52;
  const chart = Plot.plot({
    style: { ...STYLE, fontSize: side < 20 ? "10px" : STYLE.fontSize },
    width: Math.max(left + side * across.length + right, left + 220),
    height: top + tall * down.length + bottom,
    marginTop: top,
    marginLeft: left,
    marginRight: Math.max(right, 220 - side * across.length),
    marginBottom: bottom,
    padding: 0,
    round: false,
    x: { ...namedAxis(across, spec.x), tickRotate: -45 },
    y: namedAxis(down, spec.y),
    color: { type: "identity" },
    marks: [
      Plot.cell(cells, {
        x: "x", y: "y", fill: (cell) => (cell.text === "0" ? "#8881" : colour(cell.value)), inset: 0.5, href: "href",
        title: (cell) => `${down[cell.y]}, ${across[cell.x]}: ${cell.text}`,
      }),
      side < 30 ? null : Plot.text(cells.filter((cell) => cell.text !== "0"), {
        x: "x", y: "y", text: "text", pointerEvents: "none",
        fill: (cell) => (d3.lab(colour(cell.value)).l < 55 ? "#fff" : "#111"),
      }),
    ],
  });
  drawColourKey(d3.select(chart), colour, spec.legend, left, spec.merges ? Math.min(180, side * across.length - 20) : 180);
  if (spec.merges) drawDendrogram(d3.select(chart), spec, left + side * across.length + 6, right - 24, (row) => top + tall * (row + 0.5), top);
  return chart;
}

function drawColourKey(svg, colour, label, left, width) {
  const scale = d3.scaleLinear(colour.domain(), [0, width]);
  const key = svg.append("g").attr("transform", `translate(${left},18)`);
  key.append("text").attr("y", -5).attr("text-anchor", "start").text(label);
  key.selectAll("rect").data(d3.range(0, width, 3)).join("rect")
    .attr("x", (x) => x).attr("width", 3.5).attr("height", 9).attr("fill", (x) => colour(scale.invert(x)));
  key.append("g").attr("transform", "translate(0,9)").call(d3.axisBottom(scale).ticks(width / 45).tickSize(3)).select(".domain").remove();
}

function drawDendrogram(svg, { order, merges }, left, width, rowCentre, top) {
  const x = d3.scaleLinear([0, d3.max(merges, (merge) => merge.height) || 1], [left, left + width]).nice(2);
  const nodes = order.map((_, leaf) => ({ x: left, y: rowCentre(order.indexOf(leaf)) }));
  for (const merge of merges) {
    const [one, other] = [nodes[merge.left], nodes[merge.right]];
    nodes.push({ x: x(merge.height), y: (one.y + other.y) / 2 });
    svg.append("path").attr("d", `M${one.x},${one.y}H${x(merge.height)}V${other.y}H${other.x}`).attr("fill", "none").attr("stroke", "currentColor");
  }
  svg.append("g").attr("transform", `translate(0,${top - 4})`).call(d3.axisTop(x).ticks(2).tickSize(3));
  svg.append("text").attr("x", left + width / 2).attr("y", top - 24).attr("font-size", 10).text("1 − lowest similarity");
}

function save(svg, name) {
  const copy = svg.cloneNode(true);
  copy.style.color = "#111";
  const file = new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" });
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: `${name}.svg` });
  link.click();
  URL.revokeObjectURL(link.href);
}

for (const holder of document.querySelectorAll("[data-chart]")) {
  const section = holder.closest("section");
  const spec = JSON.parse(holder.dataset.chart);
  const table = section.querySelector("table");
  if (!table) continue;
  const chart = { intervals, bars, curve, lines, heatmap }[spec.type](readTable(table), spec, holder.clientWidth);
  chart.setAttribute("aria-label", section.querySelector("h2").textContent);
  // Plot names each layer by its kind of mark, which tells a listener nothing and is not allowed on a bare group.
  for (const layer of chart.querySelectorAll("g[aria-label]")) layer.removeAttribute("aria-label");
  holder.append(chart);
  section.querySelector("[data-save-chart]").addEventListener("click", () => save(chart, section.id));
}
