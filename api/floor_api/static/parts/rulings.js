// What people have ruled on a report, and the form that records one more ruling.

import { change, reopen } from "../core/address.js";
import { saveToken } from "../core/api.js";
import { h } from "../core/dom.js";
import { utc } from "../core/format.js";
import { field, postingForm, reasonInput } from "./forms.js";
import { callout, card, sub } from "./layout.js";
import { chip, tag } from "./marks.js";

const NAME = "granite-floor.ruler";

// A ruling that came second, kept while the page loads the one that came first.
let overtaken = null;

function entry(ruling) {
  const said = [
    ruling.decision && tag(ruling.decision),
    ruling.pass.map((id) => chip("good", `${id} pass`)),
    ruling.fail.map((id) => chip("bad", `${id} fail`)),
    ruling.format_issues.map((id) => tag(`${id} format issue`)),
    Object.entries(ruling.scores).map(([task, score]) => tag(`${task}: ${score}`)),
  ];
  return h(
    "li",
    null,
    h("div.spread", null, h("b", null, ruling.by), h("span.chips", null, said)),
    h("p", null, ruling.why),
    ruling.void && callout("warn", "This does not count.", ruling.void),
    sub(utc(ruling.at)),
  );
}

export const rulingList = ({ rulings }) =>
  rulings.length > 0 &&
  card(
    "Rulings",
    "In the order made. None is ever overwritten.",
    h("ol.entries", null, rulings.map(entry)),
  );

/**
 * A form that posts a ruling. `judge(data)` reads its own fields from the FormData, and
 * `layOut(signature)` places the shared ones: who, why and the button.
 */
export function rulingForm(report, judge, layOut) {
  const by = h("input", {
    name: "by",
    required: true,
    maxlength: 256,
    value: localStorage.getItem(NAME),
  });
  const seen = report.rulings.length;
  const draft = overtaken?.address === location.search ? overtaken : null;
  overtaken = null;
  const news =
    draft &&
    h(
      "div.pile",
      { role: "alert" },
      callout(
        "warn",
        "Nothing was recorded, because someone ruled while you were reading.",
        "The page now shows their ruling, and keeps your entries. To rule after them, record again.",
      ),
      h("ol.entries", null, report.rulings.slice(draft.seen).map(entry)),
    );
  const form = postingForm({
    route: `reports/${encodeURIComponent(report.report_id)}/rulings`,
    action: "Record",
    layOut: (ending) =>
      layOut([field("Your name", by), field("Why", reasonInput("why")), news, ending]),
    bodyOf: (data) => ({ by: by.value.trim(), why: data.get("why").trim(), seen, ...judge(data) }),
    done() {
      localStorage.setItem(NAME, by.value.trim());
      reopen();
    },
    refused(error, data) {
      if (error.field !== "seen") return false;
      if (data.has("token")) saveToken(data.get("token").trim(), false);
      overtaken = { address: location.search, seen, data };
      change();
      return true;
    },
  });
  for (const [name, value] of draft?.data ?? []) {
    if (form.elements[name]) form.elements[name].value = value;
  }
  for (const choice of form.querySelectorAll("details :checked:not([value=''])")) {
    choice.closest("details").open = true;
  }
  return form;
}
