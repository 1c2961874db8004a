import { existsSync } from "node:fs";
import type { Command } from "commander";
import { packagePath } from "./service/local-service.ts";

/** Only commands whose files are all read, so that none writes into the package. */
const readers = ["score", "rescore", "select", "audit", "evaluate", "compare", "import"];

/** Lets the docs' `examples/NAME` work from any folder. A file of the user's own at that path comes first. */
export function findExamples(command: Command): void {
  if (!readers.includes(command.name())) return;
  command.processedArgs = command.processedArgs.map((path) => {
    if (!/^examples[\\/][\w-]+\.\w+$/.test(path) || existsSync(path) || !existsSync(packagePath(path))) return path;
    console.error(`note: reading the ${path} that comes with Rubricate.`);
    return packagePath(path);
  });
}
