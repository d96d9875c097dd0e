// Where the browser starts. `deno task page` bundles this into assets/page.js.txt.
import { render } from "preact";
import { App } from "./app.tsx";

render(<App />, document.body);
