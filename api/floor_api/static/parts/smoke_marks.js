// A smoke report's verdict and status in words.

import { chip } from "./marks.js";

const VERDICTS = {
  PROMOTED: ["good", "All passed"],
  CAPTAIN_RULING: ["warn", "Needs a ruling"],
  AWAITING_REVIEW: ["warn", "Awaiting review"],
  REFORGE: ["bad", "Reforge advised"],
  ABORT: ["bad", "Nothing passed"],
};

const DECISIONS = { promote: ["good", "Ruled: promote"], reforge: ["bad", "Ruled: reforge"] };

const INTERRUPTED = ["old", "Interrupted"];

/** `[tone, words]`. The suite only recommends, so a person's ruling outranks its verdict. */
export const smokeStatus = (verdict, { ruling, tests }) =>
  DECISIONS[ruling?.decision] ??
  (tests.every((test) => test.asked) ? VERDICTS[verdict] : INTERRUPTED);

export const smokeChip = (verdict, state) => chip(...smokeStatus(verdict, state));

export const resultOf = (test) => (test.asked ? test.result : "not asked");
