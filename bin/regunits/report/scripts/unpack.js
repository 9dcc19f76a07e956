// Reading what packing.py wrote into the page.

const MISSING = 999; // the exponent of NaN

export async function inflate(name) {
  const text = atob(document.getElementById(`packed-${name}`).textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).arrayBuffer();
}

export async function importLibrary(name) {
  const source = new Blob([await inflate(name)], { type: "text/javascript" });
  return import(URL.createObjectURL(source));
}

/** The data, in which each array is decoded when it is first read. */
export function unpack(buffer) {
  const bytes = new Uint8Array(buffer);
  const end = bytes.indexOf("\n".charCodeAt(0));
  const { data, texts } = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
  const arrays = bytes.subarray(end + 1);

  function whole({ at, n, least, planes }) {
    const values = new Float64Array(n).fill(least);
    for (let plane = 0; plane < planes; plane++) {
      const [first, weight] = [at + plane * n, 256 ** plane];
      for (let i = 0; i < n; i++) values[i] += arrays[first + i] * weight;
    }
    return values;
  }

  const decoders = new Map([
    ["whole", whole],
    ["decimals", (array) => scaled(whole(array.mantissas), whole(array.exponents))],
    ["texts", (array) => Array.from(whole(array.codes), (code) => texts[code])],
  ]);
  return decodeLazily(data, decoders);
}

// Dividing by an exact power of ten gives the number that the digits spell, as 0.05 and not 0.05000001.
const POWERS = Array.from({ length: 309 }, (_, exponent) => Number(`1e${exponent}`));

function scaled(mantissas, exponents) {
  return mantissas.map((mantissa, i) => {
    const exponent = exponents[i];
    if (exponent === MISSING) return NaN;
    return exponent < 0 ? mantissa / POWERS[-exponent] : mantissa * POWERS[exponent];
  });
}

function decodeLazily(node, decoders) {
  for (const [key, child] of Object.entries(node)) {
    if (child === null || typeof child !== "object") continue;
    const decode = decoders.get(child.$);
    let decoded;
    if (decode) Object.defineProperty(node, key, { get: () => (decoded ??= decode(child)) });
    else decodeLazily(child, decoders);
  }
  return node;
}
