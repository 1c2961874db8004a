import { description, version } from "../../package.json";
import type { App } from "./route.ts";

export type OpenApiDocument = ReturnType<App["getOpenAPI31Document"]>;

let built: OpenApiDocument | undefined;

/** Built on first use, to keep it out of the Worker's start-up time. */
export function openApiDocument(app: App): OpenApiDocument {
  if (built) return built;
  const registry = app.openAPIRegistry;
  registry.registerComponent("securitySchemes", "bearer", { type: "http", scheme: "bearer" });
  registry.registerComponent("securitySchemes", "basic", {
    type: "http",
    scheme: "basic",
    description: "The key is the password.",
  });
  built = app.getOpenAPI31Document({ openapi: "3.1.0", info: { title: "Rubricate", version, description } });
  return built;
}
