// Makes a unit of each test file, in Jest's main process. jest-runtime.cjs does the part of those that run the files.
'use strict';

const fs = require('fs');
const path = require('path');
const { OUTSIDE, Units, digest, firstReason, mark, measuresCoverage, onSpawn, walk } = require('./units.cjs');

const RUNTIME = path.join(__dirname, 'jest-runtime.cjs');
const KNOWN_VERSION = /^30\./;
const PLAIN_REPORTERS = ['default', 'summary', 'agent', 'github-actions'];
const isFrom = (file, ...packages) => packages.some((name) => file.includes(`/node_modules/${name}/`));

// followFileMap has the walk that makes Jest's map of files bind names. choosesByContent says whether the run
// in progress chooses its tests by their imports, which the map keeps for as long as a file's time and size stay.
function followFileMap(packageFolder, choosesByContent) {
  const library = require(require.resolve('jest-haste-map', { paths: [packageFolder] }));
  const { prototype } = library.default ?? library;
  const { build } = prototype ?? {};
  if (!build) return;
  prototype.build = async function () {
    if (choosesByContent() || this._options.hasteImplModulePath) return build.call(this);
    const map = await walk(() => build.call(this));
    // The map keeps the name in each package.json too.
    const manifests = map.hasteFS.getAllFiles().filter((file) => path.basename(file) === 'package.json');
    mark(OUTSIDE, 'thread');
    for (const file of manifests) fs.existsSync(file);
    mark(OUTSIDE, 'return');
    return map;
  };
}

function whyWhole(config, contexts, version) {
  if (!KNOWN_VERSION.test(version)) return `Jest ${version} is not known to keep test files apart`;
  const any = (has) => contexts.some((context) => has(context.config, context));
  const hasOtherReporter = config.reporters?.some(([name]) => !PLAIN_REPORTERS.includes(name));
  const options = [...process.execArgv, process.env.NODE_OPTIONS].join(' ');
  return firstReason({
    'its test files share a process': config.workerThreads,
    'coverage is measured': config.collectCoverage || measuresCoverage(),
    'a reporter needs every test': hasOtherReporter || config.json || config.outputFile || config.testResultsProcessor,
    'the suite has a global set-up': [config, ...contexts.map((one) => one.config)].some(hasGlobalSetup),
    'Node loads modules for it': /vm[-_]modules|(^| )(-r|--require|--import|--(experimental-)?loader)\b/.test(options),
    'its transformer may read other files than the one that it is given': any(({ transform }) =>
      transform.some(([, transformer]) => !isFrom(transformer, 'babel-jest')),
    ),
    'a part of Jest is replaced': any(hasOwnParts),
    'a snapshot file has no test file': any((_, context) => hasObsoleteSnapshot(context.hasteFS)),
  });
}

const hasGlobalSetup = (config) => config.globalSetup || config.globalTeardown;

function hasOwnParts(config) {
  const { runner, testRunner, testEnvironment, resolver, snapshotResolver, runtime, haste } = config;
  const isUsual = isFrom(runner, 'jest-runner') && isFrom(testRunner, 'jest-circus');
  const hasUsualEnvironment = isFrom(testEnvironment, 'jest-environment-node', 'jest-environment-jsdom');
  const own = resolver || snapshotResolver || runtime || haste.hasteImplModulePath || haste.hasteMapModulePath;
  return own || !isUsual || !hasUsualEnvironment;
}

function hasObsoleteSnapshot(files) {
  const testOf = (snapshot) => path.join(snapshot, '..', '..', path.basename(snapshot, '.snap'));
  return files.getAllFiles().some((file) => file.endsWith('.snap') && !files.exists(testOf(file)));
}

class Files {
  constructor(report, config, tests) {
    const contexts = [...new Set(tests.map((test) => test.context))];
    this.report = report;
    this.units = new Units('jest', process.argv.slice(2), whyWhole(config, contexts, report.version));
    const nameOf = (context) => (contexts.length > 1 ? this.nameOf(context.config) : '');
    this.projects = new Map(contexts.map((context) => [context, nameOf(context)]));
    this.ended = [];
    this.due = tests;
    if (this.units.whyWhole || tests.length === 0) return;

    // A package, or a file in __mocks__, takes part in every import, wherever it lies.
    this.note = digest(sorted(contexts.map((context) => [this.projects.get(context), namedModules(context)])));
    this.due = tests.filter((test) => !this.units.reuse(report, this.of(test), this.note));

    const names = this.due.map((test) => [`${test.context.config.id} ${test.path}`, this.of(test).unit]);
    const settings = { names: Object.fromEntries(names), runner: contexts[0].config.runner };
    const settingsFile = `${report.path}.units`;
    fs.writeFileSync(settingsFile, JSON.stringify(settings));
    for (const context of contexts) context.config = Object.freeze({ ...context.config, runtime: RUNTIME });
    require(RUNTIME).begin(settings);
    this.stopFollowing = onSpawn((_, child, start) => {
      if (isFrom(child.args.at(-1), 'jest-worker')) {
        child.args.splice(1, 0, `--require=${RUNTIME}`);
        child.envPairs.push(`FOUNDATION_JEST_UNITS=${settingsFile}`);
      }
      return start();
    });
  }

  // A project's id comes from its path, which differs between clones.
  nameOf({ id, ...config }) {
    return config.displayName?.name ?? `project ${digest(this.units.local(JSON.stringify(config))).slice(0, 8)}`;
  }

  of(test) {
    return this.units.of(test.path, this.projects.get(test.context));
  }

  ran(test, { perfStats, snapshot }) {
    const obsolete = snapshot?.unchecked > 0 || snapshot?.fileDeleted ? 'it has obsolete snapshots' : undefined;
    const mustRun = this.units.whyWhole ?? obsolete;
    const fields = { ms: perfStats?.runtime, reads: [test.path], note: this.note, mustRun };
    this.ended.push({ event: 'ran', ...this.of(test), ...fields });
  }

  // end is called only if Jest comes to its end, since what a file leaves running may stop it later.
  end() {
    for (const event of this.ended) this.report.add(event);
    if (!this.stopFollowing) return;
    this.stopFollowing();
    require(RUNTIME).end();
    mark(OUTSIDE);
  }
}

const sorted = (entries) => entries.map((entry) => JSON.stringify(entry)).sort();

function namedModules({ moduleMap }) {
  const { map, mocks, duplicates } = moduleMap.getRawModuleMap();
  return [[...map], [...mocks], [...duplicates.keys()]].map(sorted);
}

module.exports = { Files, followFileMap };
