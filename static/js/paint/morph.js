// Makes one tree like another by changing only what differs, so the browser restyles only that.

/** The changes that would do it, as functions. They hold for as long as `old` stays as it is. */
export function changesFor(old, fresh, changes = []) {
  const [from, to] = [[...old.childNodes], [...fresh.childNodes]];
  const [fromKinds, toKinds] = [from.map(kindOf), to.map(kindOf)];
  let isRemoving = false;
  for (let i = 0, j = 0; i < from.length || j < to.length; ) {
    const [node, other] = [from[i] ?? null, to[j]];
    if (fromKinds[i] === toKinds[j]) {
      nodeChanges(from[i++], to[j++], changes);
      continue;
    }
    // One more letter adds a part here and there. The shorter way back into step keeps the rest.
    const removals = other ? distanceTo(toKinds[j], fromKinds, i) : 0;
    const insertions = node ? distanceTo(fromKinds[i], toKinds, j) : 0;
    if (removals !== insertions) isRemoving = removals < insertions;
    changes.push(isRemoving ? () => node.remove() : () => old.insertBefore(other, node));
    if (isRemoving) i++;
    else j++;
  }
  return changes;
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

function nodeChanges(node, other, changes) {
  if (node.isEqualNode(other)) return;
  if (node.nodeType === Node.ELEMENT_NODE) {
    attributeChanges(node, other, changes);
    changesFor(node, other, changes);
  } else {
    const { data } = other;
    changes.push(() => Object.assign(node, { data }));
  }
}

function attributeChanges(from, to, changes) {
  const names = to.getAttributeNames();
  for (const name of names) {
    const value = to.getAttribute(name);
    if (from.getAttribute(name) !== value) changes.push(() => from.setAttribute(name, value));
  }
  for (const name of from.getAttributeNames())
    if (!names.includes(name)) changes.push(() => from.removeAttribute(name));
}
