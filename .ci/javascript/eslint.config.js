// ESLint's recommended rules, for every JavaScript file that tsconfig.json checks.

import js from "@eslint/js";
import globals from "globals";
import untyped from "./untyped.json" with { type: "json" };

/** @type {import("eslint").Linter.Config[]} */
export default [
  { ignores: [".venv", ".tools", ...untyped.files.map((file) => file.replace("../../", ""))] },
  js.configs.recommended,
  { files: ["api/floor_api/static/**"], languageOptions: { globals: globals.browser } },
];
