// Scripts hold no words. A template writes each one as `data-say-NAME`, beside what uses it.

/** Fills each `{field}` of the words by that name. */
export function say(name, fields = {}) {
  const attribute = `data-say-${name}`;
  const words = document.querySelector(`[${attribute}]`).getAttribute(attribute);
  return words.replace(/\{(\w+)\}/g, (_, field) => fields[field]);
}

/** A number with its noun. The page gives samples, such as "1 slide|2 slides|5 slides". */
export function counted(name, number) {
  const { lang } = document.documentElement;
  const rules = new Intl.PluralRules(lang);
  const samples = say(name).split("|");
  const fits = (sample) => rules.select(sample.match(/\d+/)) === rules.select(number);
  return (samples.find(fits) ?? samples.at(-1)).replace(/\d+/, number.toLocaleString(lang));
}
