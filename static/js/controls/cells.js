// Which number of the model an element of a figure stands for.

/** A number's markup says all that identifies it. With no cell, it is the whole variable. */
export function queryFor({ variable, cell }) {
  const query = new URLSearchParams(variable.dataset.explain);
  query.set("var", variable.dataset.var);
  if (cell !== undefined) query.set("cell", cell);
  return query.toString();
}

export const inVector = (variable, element) => ({ variable, element, cell: element?.dataset.cell });

/** Nothing, if the matrix has no such cell. */
export function inMatrix(variable, row, column) {
  const drawn = [variable.dataset.rows, variable.dataset.columns].map(Number);
  const [rows, columns] = "turned" in variable.dataset ? drawn.reverse() : drawn;
  if (row < rows && column < columns)
    return { variable, row, column, cell: row * columns + column };
}

/** A grid has no element for each cell, so the pointer's place tells which it is. */
export function cellUnder(grid, { clientX, clientY }) {
  const table = grid.closest("[data-rows]");
  const ground = (grid.querySelector("rect:not(.square)") ?? grid).getBoundingClientRect();
  const [width, height] = [
    ground.width / table.dataset.columns,
    ground.height / table.dataset.rows,
  ];
  const slot = (at, count) => Math.max(0, Math.min(Math.floor(at), count - 1));
  const across = slot((clientX - ground.left) / width, table.dataset.columns);
  const down = slot((clientY - ground.top) / height, table.dataset.rows);
  const [row, column] = "turned" in table.dataset ? [across, down] : [down, across];
  const box = new DOMRect(ground.left + across * width, ground.top + down * height, width, height);
  return { ...inMatrix(table, row, column), box };
}

/** Lays a square over one cell of a matrix. */
export function squareOver({ variable, row, column }) {
  const grid = variable.querySelector(".grid");
  const square = document.createElementNS(grid.namespaceURI, "rect");
  const [x, y] = "turned" in variable.dataset ? [row, column] : [column, row];
  for (const [name, value] of Object.entries({ class: "square", x, y, width: 1, height: 1 }))
    square.setAttribute(name, value);
  return grid.appendChild(square);
}
