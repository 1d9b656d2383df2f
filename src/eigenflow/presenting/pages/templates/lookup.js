// The rows with exactly this id, among all of the table's. Null if the page has no index of them.
const lookUp = (() => {
  const data = JSON.parse(element("lookup-data").textContent);
  if (!data) return null;
  const unpacked = new Map();
  function view(text) {
    if (!unpacked.has(text)) unpacked.set(text, new DataView(Uint8Array.from(atob(text), (c) => c.charCodeAt(0)).buffer));
    return unpacked.get(text);
  }

  // As `keys_of` in row_index.py.
  function keyOf(id) {
    const mixed = (value) => ((value = BigInt.asUintN(64, (value + 1n) * 0xbf58476d1ce4e5b9n)), value ^ (value >> 31n));
    const terms = Array.from(new TextEncoder().encode(id), (byte, place) => mixed(mixed(BigInt(place * 256 + byte))));
    return BigInt.asUintN(64, terms.reduce((a, b) => a + b, 0n)) >> 20n;
  }

  // Not DataView's getFloat16, which older browsers lack.
  function halfFloat(bits) {
    const [exponent, fraction] = [(bits >> 10) & 31, (bits & 1023) / 1024];
    return (bits >> 15 ? -1 : 1) * (exponent ? 2 ** (exponent - 15) * (1 + fraction) : 2 ** -14 * fraction);
  }

  return (id) => {
    const [key, rows] = [keyOf(id), []];
    const [start, end] = [0, 1].map((next) => view(data.starts).getUint32(4 * (Number(key >> 32n) + next), true));
    for (let row = start; row < end; row++) {
      if (view(data.keys).getUint32(4 * row, true) !== Number(BigInt.asUintN(32, key))) continue;
      rows.push({
        scores: data.scores.map((own, k) => halfFloat(view(own).getUint16(2 * row, true)) * data.deviations[k]),
        labels: new Map(data.labels.map((own) => [own.position, own.values[view(own.codes).getUint8(row)] ?? null])),
      });
    }
    return rows;
  };
})();
