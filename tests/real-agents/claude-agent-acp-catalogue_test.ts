import { testAcpCatalogue } from "../agents/acp/catalogue.ts";

testAcpCatalogue();
