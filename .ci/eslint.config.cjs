const { configs } = require("@eslint/js");

// tsc knows the browser's globals, and reports any name that is not one.
module.exports = [configs.recommended, { languageOptions: { sourceType: "script" }, rules: { "no-undef": "off" } }];
