// The layers, lowest first. Each imports only itself and those above it in this list.
const CORE = [
  'formulas',
  'base',
  'model',
  'descriptions',
  'config',
  'heat',
  'waste',
  'requests',
  'capacity',
  'cause',
  'change',
  'advice',
  'costs',
  'events',
  'follow-up',
  'rules',
  'evidence',
  'review',
  'fleet',
  'monitor',
  'replay',
  'why',
  'report',
];
const EFFECTS = ['aws', 'store', 'destinations', 'jobs'];
const LAYERS = [...[...CORE, ...EFFECTS].map((name) => `shared/${name}`), 'probe', 'functions', 'infra', 'cli'];

// A destination owns the schema of its keys, which the configuration's schema takes in.
const SCHEMAS = '^shared/destinations/.*schema\\.ts$';
const RENDERERS = '^shared/destinations/.*/render\\.ts$';
const PURE = [`^shared/(${CORE.join('|')})/`, SCHEMAS, RENDERERS];
const PURE_PACKAGES = ['croner', 'luxon', 'picomatch', 'string-width', 'wrap-ansi', 'zod'];
const PROBE = ['^probe/', '^shared/heat/(sketch|seconds)\\.ts$', '^shared/model/probe-line\\.ts$'];

const folders = (names) => `^(${names.join('|')})/`;
const rule = (name, from, to) => ({ name, severity: 'error', from, to });

export default {
  forbidden: [
    rule('no-cycle', {}, { circular: true }),
    rule('unresolved', {}, { couldNotResolve: true, pathNot: '^aws-lambda$' }),
    rule('folder-is-no-layer', { path: '^shared/', pathNot: folders(LAYERS) }, {}),
    rule('import-is-no-layer', {}, { path: '^(shared|test)/', pathNot: folders(LAYERS) }),
    ...LAYERS.slice(0, -1).map((layer, i) =>
      rule(
        `upward-from-${layer}`,
        { path: `^${layer}/` },
        {
          path: folders(LAYERS.slice(i + 1)),
          pathNot: layer === 'shared/config' ? SCHEMAS : '^$',
        },
      ),
    ),
    rule('core-is-pure', { path: PURE }, { pathNot: [...PURE, `node_modules/(${PURE_PACKAGES.join('|')})/`] }),
    rule('only-the-gate-writes-changes', { pathNot: '^shared/change/' }, { path: '^shared/change/write/' }),
    rule('probe-stands-alone', { path: PROBE }, { pathNot: [...PROBE, '^(node:)?(console|crypto)$'] }),
    rule('library-stands-alone', { path: '^shared/formulas/' }, { pathNot: '^shared/formulas/' }),
  ],
  options: {
    // TypeScript 7 has no JavaScript API. swc also sees the imports that are only of types.
    parser: 'swc',
    doNotFollow: { path: 'node_modules' },
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
