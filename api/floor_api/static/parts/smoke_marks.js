// A smoke report's status in words.

import { chip } from "./marks.js";

const STATUSES = {
  PROMOTED: ["good", "All passed"],
  CAPTAIN_RULING: ["warn", "Needs a ruling"],
  AWAITING_REVIEW: ["warn", "Awaiting review"],
  REFORGE: ["bad", "Reforge advised"],
  ABORT: ["bad", "Nothing passed"],
  promote: ["good", "Ruled: promote"],
  reforge: ["bad", "Ruled: reforge"],
  interrupted: ["old", "Interrupted"],
};

export const smokeWords = (status) => STATUSES[status][1];

export const smokeChip = (status) => chip(...STATUSES[status]);

export const resultOf = (test) => (test.asked ? test.result : "not asked");
