import { onMacos } from "../../support/macos.ts";

await onMacos(() => import("../fleet_test.ts"));
