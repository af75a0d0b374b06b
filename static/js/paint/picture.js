// Saves a figure as a PNG. A picture has no style sheets, so each shape takes its looks along.

import { staticFile } from "../transport.js";

const WIDTH = 2400;
const MARGIN = 24;
const LOOKS = [
  ...["fill", "fill-opacity", "opacity", "visibility", "rx", "filter", "shape-rendering"],
  ...["stroke", "stroke-width", "stroke-opacity", "stroke-dasharray", "stroke-linejoin"],
  ...[
    "font-family",
    "font-size",
    "font-weight",
    "font-stretch",
    "text-anchor",
    "dominant-baseline",
  ],
];

function asDataUrl(blob) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.readAsDataURL(blob);
  });
}

async function embeddedFonts() {
  const rules = [...document.styleSheets].flatMap((sheet) => [...sheet.cssRules]);
  const faces = rules.filter((rule) => rule instanceof CSSFontFaceRule);
  const embed = async ({ cssText, parentStyleSheet }) => {
    const [, url] = cssText.match(/url\("(.*?)"\)/);
    const font = await staticFile(new URL(url, parentStyleSheet.href));
    return cssText.replace(url, await asDataUrl(font));
  };
  return (await Promise.all(faces.map(embed))).join("");
}

export async function savePicture(svg, name) {
  const copy = svg.cloneNode(true);
  const copies = copy.querySelectorAll("*");
  svg.querySelectorAll("*").forEach((shape, index) => {
    const style = getComputedStyle(shape);
    for (const look of LOOKS) copies[index].setAttribute(look, style.getPropertyValue(look));
  });
  const [width, height] = [svg.viewBox.baseVal.width, svg.viewBox.baseVal.height].map(
    (side) => side + 2 * MARGIN,
  );
  copy.setAttribute("viewBox", `${-MARGIN} ${-MARGIN} ${width} ${height}`);
  const markup = new XMLSerializer()
    .serializeToString(copy)
    .replace(">", `><style>${await embeddedFonts()}</style>`);

  const image = new Image();
  image.src = await asDataUrl(new Blob([markup], { type: "image/svg+xml" }));
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), {
    width: WIDTH,
    height: (WIDTH * height) / width,
  });
  const context = canvas.getContext("2d");
  context.fillStyle = getComputedStyle(document.body).backgroundColor;
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  Object.assign(document.createElement("a"), {
    href: canvas.toDataURL(),
    download: `${name}.png`,
  }).click();
}
