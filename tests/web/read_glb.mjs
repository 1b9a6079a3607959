// Print what Khronos's validator and three.js's loader make of a .glb file.
import { readFileSync } from "node:fs";
import validator from "gltf-validator";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const bytes = new Uint8Array(readFileSync(process.argv[2]));
const { issues } = await validator.validateBytes(bytes);
const { scene } = await new GLTFLoader().parseAsync(bytes.buffer, "");
const meshes = scene.children.map(({ geometry }) =>
  Object.fromEntries(Object.entries(geometry.toNonIndexed().attributes).map(([name, { array }]) => [name, [...array]])),
);
const errorsAndWarnings = issues.messages.filter(({ severity }) => severity < 2);
console.log(JSON.stringify({ issues: errorsAndWarnings, meshes }));
