// Pages that sit side by side under one section.

export const TOOL_TABS = {
  tools: "All results",
  states: "Milestone states",
  personas: "Persona gaps",
};
export const FAILURE_TABS = { failures: "Failing now", flaky: "Flaky", real_use: "In real use" };
export const RUN_TABS = { runs: "Runs", compare: "Compare", events: "Events" };
export const SUITE_TABS = {
  promotion: "Promotion",
  eval_gate: "Eval gate",
  bench: "Benchmark",
  probe: "Probe",
  tune: "Tune",
  forge: "Forge",
};
