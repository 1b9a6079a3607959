// Terrain Splat: read the KTX2 files of an export. SPDX-License-Identifier: MIT

// By vkFormat. `name` is the manifest's without "_srgb"; `internal` is WebGL's constant.
const FORMATS = new Map([
  [9, { name: "r8", srgb: false, internal: 0x8229 }],
  [16, { name: "rg8", srgb: false, internal: 0x822b }],
]);
for (const [name, vkFormat, vkSrgb, internal, internalSrgb] of [
  ["rgba8", 37, 43, 0x8058, 0x8c43],
  ["bc7", 145, 146, 0x8e8c, 0x8e8d],
  ["etc2_rgb", 147, 148, 0x9274, 0x9275],
  ["etc2_rgba", 151, 152, 0x9278, 0x9279],
  ...Object.entries({ 4: 0, 5: 2, 6: 4, 8: 7, 10: 11, 12: 13 }).map(([side, n]) => [
    `astc_${side}x${side}`, 157 + 2 * n, 158 + 2 * n, 0x93b0 + n, 0x93d0 + n,
  ]),
]) {
  FORMATS.set(vkFormat, { name, srgb: false, internal });
  FORMATS.set(vkSrgb, { name, srgb: true, internal: internalSrgb });
}

/** `layers` is 0 for a plain 2D texture. `levels` run from the largest, and each holds all layers. */
export function parseKtx2(buffer, name) {
  if (buffer.byteLength < 104 || new TextDecoder().decode(buffer.slice(1, 7)) !== "KTX 20") {
    throw new Error(`${name} is not a KTX2 file`);
  }
  const view = new DataView(buffer);
  const word = (offset) => view.getUint32(offset, true);
  const format = FORMATS.get(word(12));
  if (!format) throw new Error(`${name} has the format ${word(12)}, which WebGL 2 cannot load`);
  const width = word(20), height = word(24);
  const levels = Array.from({ length: word(40) }, (_, level) => {
    const start = word(80 + 24 * level), length = word(88 + 24 * level);
    if (start + length > buffer.byteLength) throw new Error(`${name} is cut short; export again`);
    const data = new Uint8Array(buffer, start, length);
    return { width: Math.max(1, width >> level), height: Math.max(1, height >> level), data };
  });
  return { ...format, compressed: /^(astc|bc7|etc2)/.test(format.name), width, height, layers: word(32), levels };
}

/** One layer's part of each level. */
export function layerLevels(texture, layer) {
  return texture.levels.map((level) => {
    const length = level.data.length / texture.layers;
    return { ...level, data: level.data.subarray(layer * length, (layer + 1) * length) };
  });
}
