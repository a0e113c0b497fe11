import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/third_party/", "**/testdata/", "**/generated/", ".cache/", "bin/", "dist/", "kasmstar-out/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: ["error", "smart"],
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  // A .js file runs in a browser. tsc finds its undefined names.
  { files: ["**/*.js"], rules: { "no-undef": "off" } },
  { files: ["**/*.mjs"], languageOptions: { globals: globals.node } },
];
