import { testDefaultCommand } from "./default-command.ts";

testDefaultCommand("copilot", { allow: ["--allow-all-tools"] });
