// Makes one tree like another by changing only what differs, so the browser restyles only that.

/** `fresh` is used up: what is new is moved out of it. */
export function morph(old, fresh) {
  const [from, to] = [[...old.childNodes], [...fresh.childNodes]];
  const [fromKinds, toKinds] = [from.map(kindOf), to.map(kindOf)];
  let isRemoving = false;
  for (let i = 0, j = 0; i < from.length || j < to.length; ) {
    const [node, other] = [from[i] ?? null, to[j]];
    if (fromKinds[i] === toKinds[j]) {
      morphNode(from[i++], to[j++]);
      continue;
    }
    // One more letter adds a part here and there. The shorter way back into step keeps the rest.
    const removals = other ? distanceTo(toKinds[j], fromKinds, i) : 0;
    const insertions = node ? distanceTo(fromKinds[i], toKinds, j) : 0;
    if (removals !== insertions) isRemoving = removals < insertions;
    if (isRemoving) from[i++].remove();
    else old.insertBefore(to[j++], node);
  }
}

/** A group's attributes say what it draws. Its class does not: that comes and goes with the state. */
function kindOf(node) {
  if (node.nodeName !== "g") return node.nodeName;
  return `g ${node.getAttributeNames().filter((name) => name !== "class")}`;
}

function distanceTo(kind, kinds, start) {
  const index = kinds.indexOf(kind, start);
  return index < 0 ? Infinity : index - start;
}

function morphNode(node, other) {
  if (node.isEqualNode(other)) return;
  if (node.nodeType === Node.ELEMENT_NODE) {
    morphAttributes(node, other);
    morph(node, other);
  } else node.data = other.data;
}

function morphAttributes(from, to) {
  const names = to.getAttributeNames();
  for (const name of names) {
    const value = to.getAttribute(name);
    if (from.getAttribute(name) !== value) from.setAttribute(name, value);
  }
  for (const name of from.getAttributeNames())
    if (!names.includes(name)) from.removeAttribute(name);
}
