import { testDefaultCommand } from "./default-command.ts";

testDefaultCommand("pi", { planLength: 0, awkwardTasks: { "that starts with @": "@types/node is out of date" } });
