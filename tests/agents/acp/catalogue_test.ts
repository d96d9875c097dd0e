import { testAcpCatalogue } from "./catalogue.ts";

testAcpCatalogue();
