import { mkdir, mkdtemp, readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, resolve, sep } from "node:path";

/** A temporary folder for the handlers to work in. */
export class Workspace {
  private constructor(private readonly root: string) {}

  static async create(files: Record<string, string>): Promise<Workspace> {
    const workspace = new Workspace(await mkdtemp(join(tmpdir(), "toolgate-example-")));
    for (const [path, content] of Object.entries(files)) await workspace.write(path, content);
    return workspace;
  }

  async list(): Promise<string[]> {
    const paths = await readdir(this.root, { recursive: true });
    const isFile = await Promise.all(paths.map(async (path) => (await stat(this.inside(path))).isFile()));
    return paths.filter((_, index) => isFile[index]).sort();
  }

  read(path: string): Promise<string> {
    return readFile(this.inside(path), "utf8");
  }

  async write(path: string, content: string): Promise<string> {
    await mkdir(dirname(this.inside(path)), { recursive: true });
    await writeFile(this.inside(path), content);
    return `Wrote ${Buffer.byteLength(content)} bytes to ${path}.`;
  }

  async delete(path: string): Promise<string> {
    await rm(this.inside(path), { recursive: true });
    return `Deleted ${path}.`;
  }

  remove(): Promise<void> {
    return rm(this.root, { recursive: true, force: true });
  }

  /** The gate makes sure that a path is what the model said. Whether it may be touched is the handler's to say. */
  private inside(path: string): string {
    const full = resolve(this.root, path);
    if (!full.startsWith(this.root + sep)) throw new Error(`${path} is not inside the workspace.`);
    return full;
  }
}
