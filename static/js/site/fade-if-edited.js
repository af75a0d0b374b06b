// Not a module: before the first paint, it fades what the original program drew at export.
try {
  const kept = localStorage.getItem(`program ${new URL(".", document.baseURI).pathname}`);
  document.documentElement.classList.toggle("redrawing", JSON.parse(kept)?.state === "on");
} catch {} // where cookies are blocked
