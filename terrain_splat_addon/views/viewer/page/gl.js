// Textures, programs and meshes in plain WebGL 2.
import { nextFrame } from "../three/export.js";
import { layerLevels } from "../three/ktx2.js";

// Magnification and minification.
const FILTERS = {
  nearest: ["NEAREST", "NEAREST"],
  linear: ["LINEAR", "LINEAR_MIPMAP_LINEAR"],
  index: ["NEAREST", "NEAREST_MIPMAP_NEAREST"],
  weights: ["LINEAR", "LINEAR_MIPMAP_NEAREST"],
};
const WRAPS = { repeat: "REPEAT", clamp: "CLAMP_TO_EDGE", mirror: "MIRRORED_REPEAT" };
const LAYOUTS = { r8: "RED", rg8: "RG", rgba8: "RGBA" };
// As terrain.vert has them; UV maps follow.
const LOCATIONS = { a_position: 0, a_normal: 1, a_color: 2 };

/** A bound texture with room for its levels. */
export function emptyTexture(gl, { internal, width, height, layers }, levelCount, { filter, wrap }) {
  const kind = layers ? gl.TEXTURE_2D_ARRAY : gl.TEXTURE_2D, handle = gl.createTexture();
  gl.bindTexture(kind, handle);
  if (layers) gl.texStorage3D(kind, levelCount, internal, width, height, layers);
  else gl.texStorage2D(kind, levelCount, internal, width, height);
  gl.texParameteri(kind, gl.TEXTURE_MAG_FILTER, gl[FILTERS[filter][0]]);
  gl.texParameteri(kind, gl.TEXTURE_MIN_FILTER, gl[FILTERS[filter][1]]);
  gl.texParameteri(kind, gl.TEXTURE_WRAP_S, gl[WRAPS[wrap]]);
  gl.texParameteri(kind, gl.TEXTURE_WRAP_T, gl[WRAPS[wrap]]);
  if (gl.getError()) throw new Error(`This device has no room for ${layers || 1} x ${width} x ${height} pixels.`);
  return { kind, handle };
}

/** A parsed KTX2 file on the GPU. An array takes a frame for each layer, and tells `onLayer` of it. */
export async function uploadTexture(gl, file, sampler, onLayer) {
  const { kind, handle } = emptyTexture(gl, file, file.levels.length, sampler);
  const format = file.compressed ? [file.internal] : [gl[LAYOUTS[file.name]], gl.UNSIGNED_BYTE];
  const method = `${file.compressed ? "compressedTex" : "tex"}SubImage${file.layers ? 3 : 2}D`;
  gl.pixelStorei(gl.UNPACK_ALIGNMENT, 1);
  if (!file.layers) {
    file.levels.forEach(({ width, height, data }, level) => gl[method](kind, level, 0, 0, width, height, ...format, data));
  }
  for (let layer = 0; layer < file.layers; layer++) {
    onLayer(layer);
    await nextFrame();
    gl.bindTexture(kind, handle);
    layerLevels(file, layer).forEach(({ width, height, data }, level) =>
      gl[method](kind, level, 0, 0, layer, width, height, 1, ...format, data),
    );
  }
  return { kind, handle };
}

export function setAnisotropy(gl, { kind, handle }, wanted) {
  const extension = gl.getExtension("EXT_texture_filter_anisotropic");
  if (!extension) return;
  const most = gl.getParameter(extension.MAX_TEXTURE_MAX_ANISOTROPY_EXT);
  gl.bindTexture(kind, handle);
  gl.texParameterf(kind, extension.TEXTURE_MAX_ANISOTROPY_EXT, Math.min(wanted, most));
}

export class Program {
  constructor(gl, vertex, fragment) {
    this.gl = gl;
    this.handle = gl.createProgram();
    for (const [kind, source] of [[gl.VERTEX_SHADER, vertex], [gl.FRAGMENT_SHADER, fragment]]) {
      const shader = gl.createShader(kind);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(gl.getShaderInfoLog(shader));
      gl.attachShader(this.handle, shader);
    }
    gl.linkProgram(this.handle);
    if (!gl.getProgramParameter(this.handle, gl.LINK_STATUS)) throw new Error(gl.getProgramInfoLog(this.handle));
    this.uniforms = new Map();
    let units = 0;
    for (let index = 0; index < gl.getProgramParameter(this.handle, gl.ACTIVE_UNIFORMS); index++) {
      const { name, type } = gl.getActiveUniform(this.handle, index);
      const unit = type === gl.SAMPLER_2D || type === gl.SAMPLER_2D_ARRAY ? units++ : null;
      this.uniforms.set(name, { location: gl.getUniformLocation(this.handle, name), unit });
    }
  }

  /** Vectors, matrices and textures by name. Those that the program does not read are passed over. */
  set(values) {
    const { gl } = this;
    gl.useProgram(this.handle);
    for (const [name, value] of Object.entries(values)) {
      const { location, unit } = this.uniforms.get(name) ?? {};
      if (!location) continue;
      if (unit !== null) {
        gl.activeTexture(gl.TEXTURE0 + unit);
        gl.bindTexture(value.kind, value.handle);
        gl.uniform1i(location, unit);
      } else if (value.length === 16) gl.uniformMatrix4fv(location, false, value);
      else gl[`uniform${value.length}fv`](location, value);
    }
  }
}

export function uploadChunk(gl, { attributes, indices }) {
  const vertexArray = gl.createVertexArray();
  gl.bindVertexArray(vertexArray);
  for (const [name, { values, size }] of Object.entries(attributes)) {
    const location = LOCATIONS[name] ?? 3 + Number(name.slice("a_uv".length));
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ARRAY_BUFFER, values, gl.STATIC_DRAW);
    gl.enableVertexAttribArray(location);
    gl.vertexAttribPointer(location, size, gl.FLOAT, false, 0, 0);
  }
  gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, indices, gl.STATIC_DRAW);
  return { vertexArray, indexCount: indices.length };
}
