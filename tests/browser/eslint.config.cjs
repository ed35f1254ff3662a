const {configs} = require('@eslint/js');

const readable = names => Object.fromEntries(names.split(' ').map(name => [name, 'readonly']));

module.exports = [
    configs.recommended,
    {rules: {
        'eqeqeq': 'error',
        'max-len': ['error', {code: 110}],
        'max-lines-per-function': ['error', {max: 60}],
        'no-shadow': 'error',
        'no-var': 'error',
        'prefer-const': 'error',
        'semi': 'error',
    }},
    {
        files: ['host/**/*.js'],
        rules: {
            'no-undef': 'off', // tsc knows the browser's names
            'no-eval': 'error',

            // Names and source text must stay text.
            'no-restricted-properties': ['error',
                ...['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'write'].map(property => ({property}))],
        },
    },
    {
        files: ['**/*.cjs'],
        languageOptions: {globals: readable('process console URL document window performance ' +
            'requestAnimationFrame setTimeout MutationObserver DOMParser getComputedStyle')},
    },
];
