// Scripts hold no words. A template writes each one as `data-say-NAME`, beside what uses it.

export const { lang } = document.documentElement;

/**
 * A page keeps its language, whoever moves it: a student need not read what the projector shows.
 * The address names it only if it did when the page opened.
 */
export const langInAddress = new URLSearchParams(location.search).get("lang") ? lang : null;

/** Fills each `{field}` of the words by that name. */
export function say(name, fields = {}) {
  const attribute = `data-say-${name}`;
  const words = document.querySelector(`[${attribute}]`).getAttribute(attribute);
  return words.replace(/\{(\w+)\}/g, (_, field) => fields[field]);
}

/** A number with its noun. The page gives samples, such as "1 slide|2 slides|5 slides". */
export function counted(name, number) {
  const rules = new Intl.PluralRules(lang);
  const samples = say(name).split("|");
  const fits = (sample) => rules.select(sample.match(/\d+/)) === rules.select(number);
  return (samples.find(fits) ?? samples.at(-1)).replace(/\d+/, number.toLocaleString(lang));
}
