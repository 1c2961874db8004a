#!/usr/bin/env node
import { program } from "commander";
import { description, version } from "../../package.json";
import { agreementCommand, auditCommand, compareCommand, evaluateCommand, rankingCommand } from "./commands/audit.ts";
import { auditsCommand } from "./commands/audits.ts";
import { demoCommand } from "./commands/demo.ts";
import { deployCommand } from "./commands/deploy.ts";
import { doctorCommand } from "./commands/doctor.ts";
import { importCommand } from "./commands/import.ts";
import { jobsCommand } from "./commands/jobs.ts";
import { keysCommand } from "./commands/keys.ts";
import { rubricsCommand } from "./commands/rubrics.ts";
import { runsCommand } from "./commands/runs.ts";
import { rescoreCommand, scoreCommand, selectCommand } from "./commands/score.ts";
import { serveCommand } from "./commands/serve.ts";
import { exportCommand, setsCommand } from "./commands/sets.ts";
import { sharesCommand } from "./commands/shares.ts";
import { backupCommand, pruneCommand, restoreCommand, statusCommand } from "./commands/storage.ts";
import { findExamples } from "./examples.ts";
import { plain } from "./terminal/output.ts";

program.name("rubricate").description(description).version(version);
const commands = [
  serveCommand,
  deployCommand,
  demoCommand,
  doctorCommand,
  scoreCommand,
  rescoreCommand,
  selectCommand,
  auditCommand,
  evaluateCommand,
  compareCommand,
  agreementCommand,
  rankingCommand,
  auditsCommand,
  rubricsCommand,
  importCommand,
  exportCommand,
  setsCommand,
  jobsCommand,
  sharesCommand,
  runsCommand,
  keysCommand,
  statusCommand,
  pruneCommand,
  backupCommand,
  restoreCommand,
];
for (const command of commands) program.addCommand(command());
program.hook("preAction", (_, command) => findExamples(command));

// A reader such as `head` may close the pipe early.
process.stdout.on("error", (error: NodeJS.ErrnoException) => process.exit(error.code === "EPIPE" ? 0 : 1));

try {
  await program.parseAsync();
} catch (error) {
  console.error(`error: ${plain((error as Error).message)}`);
  process.exitCode = 1;
}
