import { main } from "./src/ui/cli/commands/main.ts";

Deno.exit(await main(Deno.args));
