import { testDefaultCommand } from "./default-command.ts";

testDefaultCommand("copilot", ["--allow-all-tools"]);
