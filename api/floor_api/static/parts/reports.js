// Reading one suite's report.

import { ApiError } from "../core/api.js";

export async function readReport(view, suite, id = view.need("report_id")) {
  const report = await view.get(`reports/${encodeURIComponent(id)}`);
  if (report.suite !== suite) throw new ApiError(404, `There is no ${suite} report “${id}”.`);
  return report;
}
