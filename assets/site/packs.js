// Opens what puviz/site/packs.py has stored.

const KEPT_PACKS = 40;
const [closedPacks, openPacks] = [new Map(), new Map()];

const loadScript = (src) => new Promise((onload, onerror) => document.head.append(make("script", { src, onload, onerror })));

// Each pack is a script that calls this.
function puvizPack(name, text) {
  closedPacks.set(name, text);
}

async function openPack(name) {
  if (!closedPacks.has(name)) await loadScript(`${SITE.files}${name}.js`);
  const bytes = new Blob([fromBase64(closedPacks.get(name))]).stream();
  openPacks.set(name, await new Response(bytes.pipeThrough(new DecompressionStream("gzip"))).json());
}

function summed([step, differences]) {
  const values = new Float64Array(differences.length);
  for (let i = 0, count = 0; i < values.length; i++) values[i] = differences[i] === null ? NaN : step * (count += differences[i]);
  return values;
}

// A fresh copy of what is referred to. The blocks of a node that is not `wanted` are not loaded.
async function unpack(reference, wanted) {
  const missing = new Set();
  const copy = (value) => {
    if (value === null || typeof value !== "object") return value;
    if (Array.isArray(value)) return value.map(copy);
    if (value["~"]) return (value.numbers ??= summed(value["~"]));
    if (value.$) return openPacks.has(value.$[0]) ? copy(openPacks.get(value.$[0])[value.$[1]]) : void missing.add(value.$[0]);
    const fresh = {};
    for (const key in value) fresh[key] = key === "nodes" && !wanted(fresh) ? [] : copy(value[key]);
    return fresh;
  };
  for (const name of [...openPacks.keys()].slice(0, -KEPT_PACKS)) openPacks.delete(name);
  for (;;) {
    const whole = copy(reference);
    if (!missing.size) return whole;
    await Promise.all([...missing].map(openPack));
    missing.clear();
  }
}
