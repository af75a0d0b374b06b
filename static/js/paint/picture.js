// Saves a figure as a PNG. The browser draws it from an SVG that holds its HTML, styles and fonts.

import { staticFile } from "../transport.js";

const PIXELS_WIDE = 2400;
const MARGIN = 24;
// As on the stage, whatever the window's size.
const ROOM = { split: [912, 714], wide: [1552, 640] };
const SHEETS = /\/(theme|stage|figure|lecture)\.css$/;

function asDataUrl(blob) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.readAsDataURL(blob);
  });
}

const embedded = async (url) => asDataUrl(await staticFile(url));

async function withItsFonts({ href }) {
  let css = await (await staticFile(href)).text();
  for (const [, url] of css.matchAll(/url\("(.*?)"\)/g))
    css = css.replace(url, await embedded(new URL(url, href)));
  return css;
}

/** A picture can fetch nothing, so this takes along all that the figure needs. */
async function asSvg(figure, width, height) {
  const copy = figure.cloneNode(true);
  for (const image of copy.querySelectorAll("img")) image.src = await embedded(image.src);
  const sheets = [...document.styleSheets].filter(({ href }) => SHEETS.test(href));
  const style = document.createElement("style");
  style.textContent = `${(await Promise.all(sheets.map(withItsFonts))).join("")}
    * { animation: none !important }
    .slide { display: grid !important; grid-template: "figure" 100% / 100% !important;
      width: ${width}px; height: ${height}px; padding: ${MARGIN}px }`;
  const [body, slide] = [document.createElement("body"), figure.parentElement.cloneNode()];
  slide.append(copy);
  body.append(style, slide);
  const theme = getComputedStyle(document.documentElement).colorScheme;
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" data-theme="${theme}">
    <foreignObject width="100%" height="100%">${new XMLSerializer().serializeToString(body)}</foreignObject>
  </svg>`;
}

export async function savePicture(figure, name) {
  const room = ROOM[figure.parentElement.dataset.layout] ?? ROOM.wide;
  const [width, height] = room.map((side) => side + 2 * MARGIN);
  const markup = await asSvg(figure, width, height);
  const image = new Image();
  image.src = await asDataUrl(new Blob([markup], { type: "image/svg+xml" }));
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), {
    width: PIXELS_WIDE,
    height: (PIXELS_WIDE * height) / width,
  });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  Object.assign(document.createElement("a"), {
    href: canvas.toDataURL(),
    download: `${name}.png`,
  }).click();
}
