// The exercises have no state of their own. Their links hand on what the address brought.

addEventListener("click", ({ target }) => {
  const link = target.closest("[data-slide], [data-keep-state]");
  if (link) link.search = location.search;
  // A bare query would be read from the page's <base>.
  const language = target.closest("a[hreflang]");
  if (language) language.href = new URL(language.search, location.href);
});
