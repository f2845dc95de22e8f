// SPDX-License-Identifier: MIT
// The page's scripts are joined into one, so each may use what another declares.
const { readdirSync, readFileSync } = require('node:fs');
const globals = require('globals');

const assets = 'tools/pmupipe/output/html/assets/';
const declared = readdirSync(assets).filter(name => name.endsWith('.js')).flatMap(name =>
	[...readFileSync(assets + name, 'utf8').matchAll(/^(?:function|class) (\w+)|^const (.*)/gm)]
		.flatMap(([, one, list]) => one ?? `, ${list}`.match(/(?<=, )\w+(?= =)/g)));

module.exports = [
	require('@eslint/js').configs.recommended,
	{
		languageOptions: {
			sourceType: 'script',
			globals: {
				...globals.browser, Dygraph: 'readonly',
				...Object.fromEntries(declared.map(name => [name, 'readonly'])),
			},
		},
		rules: {
			'no-redeclare': ['error', { builtinGlobals: false }],
			'no-unused-vars': ['error', { vars: 'local' }],
		},
	},
	{ files: ['tools/eslint.config.js'], languageOptions: { sourceType: 'commonjs', globals: globals.node } },
];
