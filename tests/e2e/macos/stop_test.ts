import { onMacos } from "../../support/macos.ts";

await onMacos(() => import("../stop_test.ts"));
