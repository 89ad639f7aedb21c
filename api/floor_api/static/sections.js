// Every page, under its section. A section's link leads to its first page. All are loaded at the
// start, since a browser never asks again for a module that it once failed to get.

import * as bench from "./pages/bench.js";
import * as benchReport from "./pages/bench_report.js";
import * as compare from "./pages/compare.js";
import * as evalGate from "./pages/eval_gate.js";
import * as event from "./pages/event.js";
import * as events from "./pages/events.js";
import * as failures from "./pages/failures.js";
import * as flaky from "./pages/flaky.js";
import * as forge from "./pages/forge.js";
import * as health from "./pages/health.js";
import * as models from "./pages/models.js";
import * as overview from "./pages/overview.js";
import * as personas from "./pages/personas.js";
import * as probe from "./pages/probe.js";
import * as promotion from "./pages/promotion.js";
import * as realUse from "./pages/real_use.js";
import * as review from "./pages/review.js";
import * as run from "./pages/run.js";
import * as runs from "./pages/runs.js";
import * as states from "./pages/states.js";
import * as tool from "./pages/tool.js";
import * as tools from "./pages/tools.js";
import * as tune from "./pages/tune.js";

export const SECTIONS = {
  Overview: { overview },
  Tools: { tools, states, personas, tool },
  Failures: { failures, flaky, real_use: realUse, event },
  Runs: { runs, run, compare, events },
  Models: { models },
  Suites: {
    promotion,
    review,
    eval_gate: evalGate,
    bench,
    bench_report: benchReport,
    probe,
    tune,
    forge,
  },
  Health: { health },
};
