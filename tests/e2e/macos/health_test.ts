import { onMacos } from "../../support/macos.ts";

await onMacos(() => import("../health_test.ts"));
