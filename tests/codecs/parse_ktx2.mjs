// Prints, as JSON, what ktx-parse finds in each file named on the command line.
import { readFileSync } from "node:fs";
import * as ktx from "ktx-parse";

const parsed = process.argv.slice(2).map((path) => {
  const container = ktx.read(new Uint8Array(readFileSync(path)));
  return {
    ...container,
    formatNames: Object.keys(ktx).filter((name) => name.startsWith("VK_FORMAT") && ktx[name] === container.vkFormat),
    levels: container.levels.map(({ levelData }) => ({
      offset: levelData.byteOffset,
      hex: Buffer.from(levelData).toString("hex"),
    })),
  };
});
console.log(JSON.stringify(parsed));
