import { main } from "./src/commands/main.ts";

Deno.exit(await main(Deno.args));
