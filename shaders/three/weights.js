// Terrain Splat: read a tile's control maps as the shader does. SPDX-License-Identifier: MIT

/** `{ layer, weight }`, heaviest first. `across` and `down` run from 0 to 1 over the tile. */
export function weightsAt(manifest, { width, height, slots, index_bits, indices, weights }, across, down) {
  const column = Math.min(Math.floor(across * (width - 1)), width - 2), x = across * (width - 1) - column;
  const row = Math.min(Math.floor(down * (height - 1)), height - 2), y = down * (height - 1) - row;
  const cell = row * width + column, shares = [(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y];
  const indexBytes = indices.length / (width * height), weightBytes = weights.length / (width * height);
  const filtered = (slot) =>
    [0, 1, width, width + 1].reduce((sum, step, n) => sum + shares[n] * weights[(cell + step) * weightBytes + slot], 0);
  const found = new Map();
  let left = 1;
  for (let slot = 0; slot < slots; slot++) {
    const weight = slot < slots - 1 ? filtered(slot) / 255 : left;
    left -= weight;
    const byte = indices[cell * indexBytes + (index_bits === 4 ? slot >> 1 : slot)];
    const index = index_bits === 8 ? byte : slot & 1 ? byte & 15 : byte >> 4;
    const layer = manifest.layers[manifest.variants?.[index].layer ?? index];
    if (weight > 1e-6) found.set(layer, (found.get(layer) ?? 0) + weight);
  }
  return Array.from(found, ([layer, weight]) => ({ layer, weight })).sort((a, b) => b.weight - a.weight);
}
