// Storage throws where cookies are blocked. The talk then goes on, and only forgets on reload.

export function recall(name, storage = "sessionStorage") {
  try {
    return window[storage].getItem(name);
  } catch {
    return null;
  }
}

export function remember(name, text, storage = "sessionStorage") {
  try {
    window[storage].setItem(name, text);
  } catch {}
}
