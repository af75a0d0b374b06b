// Not a module: it must run before the first paint, or the other theme would flash.
function useSavedTheme() {
  try {
    document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
  } catch {} // where cookies are blocked
}

useSavedTheme();
addEventListener("storage", useSavedTheme);
