const SERIES = [
  ["right", "#1a7f64", "#fff"],
  ["wrong", "#c4352b", "#fff"],
  ["refused", "#d5d9de", "#24292f"],
];
const [WIDTH, LABELS, ROW, TOP] = [640, 150, 24, 34];

/** The correctness scores as stacked bars. It has its own background, so that it reads on a dark page too. */
export function chart(scores) {
  const { right, wrong, refused } = scores[0];
  const total = right + wrong + refused;
  const unit = (WIDTH - LABELS - 10) / total;
  const height = TOP + scores.length * ROW + 6;
  const text = (x, y, content, more = "") => `<text x="${x.toFixed(1)}" y="${y}" ${more}>${content}</text>`;
  const box = (x, y, width, fill, tall = ROW - 6) =>
    `<rect x="${x.toFixed(1)}" y="${y}" width="${width.toFixed(1)}" height="${tall}" fill="${fill}"/>`;

  const legend = SERIES.flatMap(([name, fill], index) => [
    box(LABELS + index * 80, 11, 12, fill, 12),
    text(LABELS + index * 80 + 17, 21, name),
  ]);
  const rows = scores.flatMap((score, index) => {
    const y = TOP + index * ROW;
    let x = LABELS;
    const bars = SERIES.filter(([name]) => score[name] > 0).flatMap(([name, fill, ink]) => {
      const [start, width] = [x, score[name] * unit];
      x += width;
      return [
        box(start, y, width, fill),
        text(start + width / 2, y + 13, score[name], `fill="${ink}" text-anchor="middle"`),
      ];
    });
    return [text(LABELS - 8, y + 13, score.name, 'text-anchor="end"'), ...bars];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" font-family="sans-serif" font-size="12" fill="#24292f">`,
    `<title>Calls that each library gets right, gets wrong and refuses, of ${total}</title>`,
    box(0, 0, WIDTH, "#fff", height),
    ...legend,
    text(WIDTH - 10, 21, `${total} hard calls`, 'text-anchor="end"'),
    ...rows,
    "</svg>\n",
  ].join("\n");
}
