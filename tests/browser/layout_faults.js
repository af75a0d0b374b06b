// Runs in the page. Lists what breaks the limits of the deck's look, on the stage or on a phone.
({ isOpening = false, explains = false, mayShrinkTo = 1, root = ".slide" } = {}) => {
  const MOST_NUMBERS = 40;
  const MOST_CODE_LINES = 16;
  const stage = document.querySelector(root);
  const frame = stage.getBoundingClientRect();
  const isPhone = innerWidth < 700 || innerHeight < 480;
  const scale = isPhone ? 1 : frame.width / 1600;
  const faults = [];
  const spills = (inner, outer, slack) =>
    Math.max(
      outer.left - inner.left,
      inner.right - outer.right,
      outer.top - inner.top,
      inner.bottom - outer.bottom,
    ) >
    slack * scale;
  const zoomOf = (svg) => {
    const [drawn, own] = [svg.getBoundingClientRect(), svg.viewBox.baseVal];
    return Math.min(drawn.width / own.width, drawn.height / own.height);
  };
  const figure = stage.querySelector("figure");
  const room = figure.getBoundingClientRect();
  if (isPhone) {
    if (document.documentElement.scrollWidth > screen.width) faults.push("the page scrolls sideways");
    for (const part of stage.querySelectorAll("figure, .code, .tools, .takeaway"))
      if (part.scrollWidth > part.clientWidth + 3) faults.push(`the ${part.className || "figure"} is wider than the phone`);
  } else {
    if (spills(frame, { left: 0, top: 0, right: innerWidth, bottom: innerHeight }, 1)) faults.push("the stage is larger than the window");
    const share = (room.width * room.height) / (frame.width * frame.height);
    if (share < 0.45) faults.push(`the figure has ${Math.round(share * 100)}% of the stage`);
  }

  if (isOpening && figure.querySelector(".ahead")) faults.push("it does not open complete");

  const texts = [];
  let numbers = 0;
  const walker = document.createTreeWalker(stage, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const element = node.parentElement;
    const text = node.textContent.trim();
    if (!text || element.closest(".unseen, option, textarea") || !element.checkVisibility()) continue;
    const inFormula = element.closest("math");
    const svg = element.closest("svg");
    const drawnAt = svg ? zoomOf(svg) / scale : 1;
    const size = Number.parseFloat(getComputedStyle(element).fontSize) * drawnAt;
    const least = isPhone ? 11 : inFormula ? 14 : element.closest(".cells, .line") ? 18 : 20;
    if (size < least * (svg ? mayShrinkTo : 1) - 0.05) faults.push(`"${text}" is ${size.toFixed(1)}px`);

    // A digit inside a word, as in fc1 or GPT-2, is no number.
    const printed = inFormula || element.closest(".digit, .letter") ? [] : (text.match(/(?<![\w.,-])\d[\d,]*(\.\d+)?(e−?\d+)?/g) ?? []);
    if (element.closest("figure")) numbers += printed.length;
    const needsExplaining = explains && printed.length && element.closest("figure, .takeaway");
    if (needsExplaining && !element.closest("[data-explain], .index")) faults.push(`"${text}" does not answer a click`);

    const range = document.createRange();
    range.selectNodeContents(node);
    const holder = element.closest(".chip, .pill, .cells [data-cell]")?.querySelector("rect");
    const region = svg ?? element.closest("figure, .code, .tools, .takeaway, header, .message, .chips, .bar");
    // A range knows nothing of textLength, which squeezes its element.
    for (const line of (element.hasAttribute("textLength") ? element : range).getClientRects()) {
      if (line.width < 1) continue;
      // A line box is taller than its letters.
      const [middle, half] = [(line.top + line.bottom) / 2, 0.42 * size * scale];
      const ink = { left: line.left, right: line.right, top: middle - half, bottom: middle + half };
      if (holder && spills(ink, holder.getBoundingClientRect(), 1.5)) faults.push(`"${text}" spills out of its box`);
      // The chips scroll, and the legend and a message lie outside what holds them.
      const isFree = element.closest(".chips, .legend, .message");
      if (!isFree && spills(ink, (region ?? stage).getBoundingClientRect(), 3)) faults.push(`"${text}" spills out of its region`);
      const isCovering = element.closest(".message, .chips") || (isPhone && element.closest(".bar"));
      if (!isCovering) texts.push({ text, ink, block: inFormula ?? element.closest("text, p, .line") ?? element });
    }
  }
  if (isOpening && numbers > MOST_NUMBERS) faults.push(`the figure prints ${numbers} numbers`);

  texts.forEach((a, i) => {
    for (const b of texts.slice(i + 1)) {
      const across = Math.min(a.ink.right, b.ink.right) - Math.max(a.ink.left, b.ink.left);
      const down = Math.min(a.ink.bottom, b.ink.bottom) - Math.max(a.ink.top, b.ink.top);
      if (a.block !== b.block && Math.min(across, down) > scale) faults.push(`"${a.text}" lies on "${b.text}"`);
    }
  });

  for (const part of figure.querySelectorAll(".panel, svg")) {
    const box = part.getBoundingClientRect();
    if (spills(box, room, 2)) faults.push(`a panel leaves the figure: ${Math.round(box.width / scale)} × ${Math.round(box.height / scale)}, "${part.textContent.trim().slice(0, 20)}"`);
    if (part.scrollWidth > part.clientWidth + 4 && part.matches(".panel")) faults.push("the panels are too wide for their row");
  }
  for (const shape of figure.querySelectorAll("rect, path, circle")) {
    const box = shape.getBoundingClientRect();
    // A wire may cross the gap to the next panel.
    const slack = shape.closest(".arrow, .flow, .band, .line-of") ? 34 : 6;
    if (box.width + box.height > 0 && spills(box, shape.closest("svg").getBoundingClientRect(), slack))
      faults.push(`a shape leaves its canvas: ${shape.outerHTML.slice(0, 90)}`);
  }
  for (const cells of figure.querySelectorAll(".cells"))
    if (explains && !cells.matches("[data-explain]")) faults.push("some cells do not answer a click");
  if (!isPhone) {
    const takeaway = stage.querySelector(".takeaway");
    const parts = [...takeaway.querySelectorAll(":scope > :not(.legend)")];
    if (parts.some((part) => spills(part.getBoundingClientRect(), takeaway.getBoundingClientRect(), 3)))
      faults.push("the code and the takeaway are too tall for their column");
    const lines = stage.querySelectorAll(":scope > .code .line").length;
    if (lines > MOST_CODE_LINES) faults.push(`the code pane has ${lines} lines`);
    const bar = stage.querySelector(".bar");
    if (bar.querySelector(".buttons").getBoundingClientRect().right > bar.getBoundingClientRect().right + 2) faults.push("the bar is too full");
  }
  return faults;
}
