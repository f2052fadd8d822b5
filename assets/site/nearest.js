// Picks the stored state that is nearest to what the reader asks for. See puviz/site/index.py.

// Of two places for a handle, the one that disturbs the other handles less is preferred by this much.
const BYSTANDERS = 0.3;
const ENTRIES = SITE.entries.map((entry) => ({ ...entry, values: { ...SITE.defaults, ...entry.values } }));
const NAMES = Object.keys(SITE.defaults);

const asNumber = (texts) => (texts.length === 1 && texts[0] !== "" ? Number(texts[0]) : NaN);
const textsOf = (entries, name) => [...new Map(entries.map(({ values }) => [`${values[name]}`, values[name]])).values()];
const SPANS = Object.fromEntries(NAMES.map((name) => {
  const numbers = textsOf(ENTRIES, name).map(asNumber);
  return [name, Math.max(...numbers) - Math.min(...numbers) || 1];
}));

function difference(name, one, other) {
  const gap = Math.abs(asNumber(one) - asNumber(other)) / SPANS[name];
  return Number.isNaN(gap) ? [...one, ...other].filter((text) => text && !(one.includes(text) && other.includes(text))).length : gap;
}

// The item with the least costs, of which each outranks all that follow it.
function least(items, costsOf) {
  const order = (a, b) => a.costs.map((cost, index) => cost - b.costs[index]).find((gap) => Math.abs(gap) > 1e-9) ?? 0;
  return items.map((item) => ({ item, costs: costsOf(item) })).sort(order)[0]?.item;
}

// What was touched comes first, then the page and the scenario, and then the rest.
function nearestEntry(wanted, touched = [], entries = ENTRIES) {
  const total = (entry, names) => names.reduce((sum, name) => sum + difference(name, entry.values[name], wanted[name]), 0);
  return least(entries, (entry) => [...[...touched, ...SITE.firm].map((name) => [name]), NAMES].map((names) => total(entry, names)));
}

// Those that a control can reach without turning the page.
function reachable(values, name) {
  const firm = SITE.firm.includes(name) ? [] : SITE.firm;
  return ENTRIES.filter((entry) => firm.every((other) => `${entry.values[other]}` === `${values[other]}`));
}

// A key moves a handle by less than the grid's spacing, and must move it all the same.
function afterMoving(current, { name, x, y }, byKey) {
  if (!current.handles[name]) return current;
  const [field, x0, y0] = current.handles[name];
  const pool = reachable(current.values, field).filter(({ handles }) => handles[name]);
  const places = textsOf(pool, field).map((texts) => nearestEntry({ ...current.values, [field]: texts }, [field], pool));
  const ahead = places.filter(({ handles: { [name]: [, x1, y1] } }) => (x1 - x0) * (x - x0) + (y1 - y0) * (y - y0) > 1e-4);
  const from = (entry, handle, [, hx, hy]) => Math.hypot(entry.handles[handle]?.[1] - hx, entry.handles[handle]?.[2] - hy) || 0;
  const disturbance = (entry) => Object.entries(current.handles).reduce((sum, [other, at]) => sum + (other === name ? 0 : from(entry, other, at)), 0);
  return least(byKey ? ahead : places, (entry) => [from(entry, name, [field, x, y]) + BYSTANDERS * disturbance(entry)]) ?? current;
}
