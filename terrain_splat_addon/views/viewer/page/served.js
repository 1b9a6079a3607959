// An export as the viewer's own server gives it: checked, and never mixed with a later export to the same folder.
import { Export, inBatches } from "../three/export.js";
import { parseKtx2 } from "../three/ktx2.js";

/** The server is gone, or has nothing of this export any more. That may pass, so the page keeps asking. */
export class NotServed extends Error {
  /** With `isNewer`, a reload would bring a new export. */
  constructor(message, isNewer = false) {
    super(message);
    this.isNewer = isNewer;
  }
}

const STATUS = { damaged: 409, changed: 410 };

async function ask(address, query, signal) {
  const url = new URL(address, document.baseURI);
  url.search = new URLSearchParams(query);
  let response, buffer;
  try {
    response = await fetch(url, { signal });
    buffer = await response.arrayBuffer();
  } catch {
    throw new NotServed("The viewer's server does not answer. Start it again.");
  }
  if (response.status === STATUS.changed) throw new NotServed(text(buffer), true);
  if (response.status === STATUS.damaged) throw new Error(text(buffer));
  if (!response.ok) throw new Error(`${url.pathname}: ${response.status} ${response.statusText}`);
  return buffer;
}

const text = (buffer) => new TextDecoder().decode(buffer);

/** What tells the export that is served from the next. With an `edition`, it throws unless that is still served. */
export async function servedEdition(edition, signal) {
  return text(await ask("edition", edition ? { edition } : {}, signal));
}

export class ServedExport extends Export {
  /** The `name` of what is served, and its `sources`: a terrain, or those of a level. */
  static async openAll(edition) {
    const { name, terrains } = JSON.parse(text(await ask("terrains", { edition })));
    const sources = await inBatches(terrains, async (base) => {
      const url = new URL(`${base}export/terrain.json`, document.baseURI);
      return Object.assign(new ServedExport(url, JSON.parse(text(await ask(url, { edition })))), { edition, base });
    });
    return { name, sources };
  }

  bytes(name, query) {
    return ask(this.urlOf(name), { edition: this.edition, ...query });
  }

  /** With `decoded`, the server uncompresses it. */
  async texture(name, decoded) {
    return parseKtx2(await this.bytes(name, decoded ? { decoded } : {}), name);
  }

  async shaders(target) {
    return JSON.parse(text(await ask(`${this.base}shaders/${target}`, { edition: this.edition })));
  }

  async report() {
    return JSON.parse(text(await this.bytes("report.json")));
  }
}
