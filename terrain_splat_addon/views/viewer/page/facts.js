// The figures and the advice in the panel. Names from the export are only ever set as text.
import { inBatches } from "../three/export.js";
import { count, mebibytes } from "./timing.js";
import { apart } from "./vectors.js";

const PHONE_TRIANGLES = 300_000;

export const byId = (id) => document.getElementById(id);

export function show(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

export async function describe(scene) {
  const { target } = scene;
  const { layers, control, tiles, arrays_by_target } = scene.source.manifest;
  const reports = await inBatches(scene.sources, (each) => each.report());
  for (const shader of ["indexed", "classic"]) {
    const sizes = reports.map((report) => report.gpu_bytes[target]);
    // A level's terrains share their arrays.
    const bytes = sizes.reduce((sum, each) => sum + each[shader] - each.arrays, sizes[0].arrays);
    const fetches = Math.max(...reports.map((report) => report.fetches[shader]));
    show(shader, `${fetches} fetches, ${mebibytes(bytes)}`);
  }
  const [parts, kind] = reports.length > 1 ? [reports, "terrains"] : [tiles, "tiles"];
  const tiled = parts.length > 1 ? ` in ${parts.length} ${kind}` : "";
  show("facts", `${layers.length} layers in ${control.slots} slots\n${count(scene.triangles)} triangles of ground${tiled}`);
  const advice =
    `This browser cannot load ${arrays_by_target[target].albedo_format}, so the textures come uncompressed. ` +
    "They look as they will on a phone, but timings differ.";
  show("advice", scene.decoded ? advice : "");
}

/** What the last frame drew, and the advice that depends on the view. */
export function describeFrame(scene, camera) {
  const { drawn, plants, memory } = scene;
  const cost = ({ triangles, drawCalls }) => `${count(triangles)} triangles, ${drawCalls} draw calls`;
  show("cost", `${cost(drawn)}${memory ? `, ${mebibytes(memory)}` : ""}`);
  show("drawn", `Plants and props take\n${cost(plants)}`);
  byId("dense").hidden = drawn.triangles - plants.triangles <= PHONE_TRIANGLES;
  byId("sparkle").hidden = !sparkles(scene.source.manifest, camera, scene.gl.canvas.height);
}

/** Without control mips, that begins where a pixel covers a texel: first on slopes and on the terrain's far side. */
function sparkles({ control, tiles: [{ bounds }] }, { eye, ground, spread }, pixels) {
  const texel = (bounds.max[0] - bounds.min[0]) / (control.width - 1);
  return control.levels === 1 && (apart(eye, ground.centre) * spread) / pixels > texel / 2;
}
