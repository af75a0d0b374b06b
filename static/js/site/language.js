// A static host cannot choose a language, so each page was drawn in all of them, in one folder.
// Not a module: it must run before the first paint, or the wrong language would flash.
{
  const page = document.documentElement;
  const { dataset } = document.currentScript;
  const tags = dataset.tags.split(" ");
  const usual = dataset.chosen || "en";
  const suffixOf = (tag) => (tag === usual ? "" : `.${tag}`);

  /** As app/languages/tags.py does. */
  const nearest = (asked) => {
    try {
      const wanted = new Intl.Locale(asked.replaceAll("_", "-"));
      const kin = tags.filter((tag) => new Intl.Locale(tag).language === wanted.language);
      const script = wanted.script ?? (wanted.region && wanted.maximize().script);
      const isWithin = (tag) => `${wanted}-`.startsWith(`${tag}-`);
      const fits = (tag) => !script || [script, undefined].includes(new Intl.Locale(tag).script);
      return kin.filter(isWithin).sort().at(-1) ?? kin.find(fits);
    } catch {} // it is no tag at all
  };

  const { search, hash, pathname, href } = location;
  const wishes = [new URLSearchParams(search).get("lang"), dataset.chosen, ...navigator.languages];
  const wanted = wishes.map(nearest).find(Boolean) ?? usual;
  const beside = (file) => new URL(`./${file}${search}${hash}`, href);
  page.dataset.suffix = suffixOf(page.lang);
  const [file, suffix] = pathname.match(/\/index((?:\.[\w-]+)??)(?:\.html)?$/) ?? [];
  const standsIn = file && suffix !== page.dataset.suffix; // offline, for one that was never copied
  if (wanted !== page.lang && !standsIn) {
    page.hidden = true;
    location.replace(beside(`index${suffixOf(wanted)}.html`));
  } else if (file) history.replaceState(null, "", beside(""));
}
