// Terrain Splat: an export's textures in three.js. SPDX-License-Identifier: MIT
import * as THREE from "three";
import { nextFrame, pace } from "./export.js";
import { layerLevels } from "./ktx2.js";

const FORMATS = {
  r8: THREE.RedFormat,
  rg8: THREE.RGFormat,
  rgba8: THREE.RGBAFormat,
  bc7: THREE.RGBA_BPTC_Format,
  etc2_rgb: THREE.RGB_ETC2_Format,
  etc2_rgba: THREE.RGBA_ETC2_EAC_Format,
  astc_4x4: THREE.RGBA_ASTC_4x4_Format,
  astc_5x5: THREE.RGBA_ASTC_5x5_Format,
  astc_6x6: THREE.RGBA_ASTC_6x6_Format,
  astc_8x8: THREE.RGBA_ASTC_8x8_Format,
  astc_10x10: THREE.RGBA_ASTC_10x10_Format,
  astc_12x12: THREE.RGBA_ASTC_12x12_Format,
};
// Magnification and minification.
const FILTERS = {
  nearest: [THREE.NearestFilter, THREE.NearestFilter],
  linear: [THREE.LinearFilter, THREE.LinearMipmapLinearFilter],
  index: [THREE.NearestFilter, THREE.NearestMipmapNearestFilter],
  weights: [THREE.LinearFilter, THREE.LinearMipmapNearestFilter],
};
const WRAPS = { repeat: THREE.RepeatWrapping, clamp: THREE.ClampToEdgeWrapping, mirror: THREE.MirroredRepeatWrapping };

/** A parsed KTX2 file on the GPU. An array takes a frame for each layer. */
export async function uploadTexture(renderer, file, { filter, wrap }, anisotropy) {
  const { levels, width, height, layers } = file;
  await pace();
  let texture;
  if (layers && file.compressed) texture = new THREE.CompressedArrayTexture(levels, width, height, layers);
  else if (layers) texture = new THREE.DataArrayTexture(levels[0].data, width, height, layers);
  else if (file.compressed) texture = new THREE.CompressedTexture(levels, width, height);
  else texture = new THREE.DataTexture(levels[0].data, width, height);
  texture.mipmaps = levels;
  texture.format = FORMATS[file.name];
  texture.colorSpace = file.srgb ? THREE.SRGBColorSpace : THREE.NoColorSpace;
  [texture.magFilter, texture.minFilter] = FILTERS[filter];
  texture.wrapS = texture.wrapT = WRAPS[wrap];
  texture.anisotropy = filter === "linear" ? anisotropy : 1;
  texture.needsUpdate = true;
  texture.source.dataReady = !layers;
  renderer.initTexture(texture);
  texture.source.dataReady = true;
  for (let layer = 0; layer < layers; layer++) {
    await nextFrame();
    uploadLayer(renderer, texture, file, layer);
  }
  // After a lost context, three.js restores only the first level of an uncompressed array.
  if (texture.isDataArrayTexture) texture.generateMipmaps = levels.length > 1;
  return texture;
}

function uploadLayer(renderer, texture, file, layer) {
  if (file.compressed) {
    texture.addLayerUpdate(layer);
    texture.needsUpdate = true;
    renderer.initTexture(texture);
    return;
  }
  // three.js updates single layers with their mips only in compressed formats.
  layerLevels(file, layer).forEach(({ data, width, height }, level) => {
    const source = new THREE.DataTexture(data, width, height);
    renderer.copyTextureToTexture(source, texture, null, new THREE.Vector3(0, 0, layer), 0, level);
  });
}
