import envPaths from "env-paths";

export const userFolders = envPaths("rubricate", { suffix: "" });
