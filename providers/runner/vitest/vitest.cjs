// Meets Vitest in its main process, by wrapping the methods that start a run. Its workers are left as they are.
'use strict';

const path = require('path');
const { pathToFileURL } = require('url');
const { hide, state } = require('./preload.cjs');
const { Report, explain, explainDifference, literal, unmet } = require('./report.cjs');
const { walk } = require('./units.cjs');
const { Files } = require('./vitest-units.cjs');

// runs has the run in progress of each Vitest instance.
const runs = new WeakMap();

// meet is called before Vitest's own program, with its folder, or else once another program has begun to start it.
async function meet(packageFolder) {
  if (!packageFolder) {
    const paths = [path.dirname(process.argv[1] ?? '.'), process.cwd()];
    packageFolder = path.dirname(require.resolve('vitest/package.json', { paths }));
    process.on('exit', () => {
      const handedOver = state.children.some((args) => args.join(' ').includes('vitest'));
      if (!state.started && !handedOver) unmet('vitest', packageFolder, 'another program drives it');
    });
  }
  const api = await import(pathToFileURL(path.join(packageFolder, 'dist', 'node.js')));
  const { prototype } = api.Vitest ?? variableOf(api.createVitest, 'Vitest') ?? {};
  const { start, runFiles } = prototype ?? {};
  if (!start || !runFiles) throw new Error('it starts its runs in another way');

  prototype.start = async function (...args) {
    if (state.hidden || this.mode === 'benchmark') return start.apply(this, args);
    const show = hide();
    const run = new Run(packageFolder, this);
    runs.set(this, run);
    try {
      return await start.apply(this, args);
    } catch (error) {
      run.failed(error);
      throw error;
    } finally {
      runs.delete(this);
      run.finish();
      show();
    }
  };
  // Here Vitest has chosen its test files, and has not yet run them.
  prototype.runFiles = function (specifications, ...rest) {
    const due = runs.get(this)?.choose(specifications) ?? specifications;
    const allAreReused = due.length === 0 && specifications.length > 0;
    if (allAreReused) return Promise.resolve({ testModules: [], unhandledErrors: [] });
    return runFiles.call(this, due, ...rest);
  };
}

// variableOf reads a variable of the module that defines a function. Older versions do not export their main class.
function variableOf(func, name) {
  const session = new (require('inspector').Session)();
  const ask = (method, parameters) => {
    let answer;
    session.post(method, parameters, (_, result) => (answer = result)); // Its own thread answers at once.
    return answer;
  };
  const shared = (globalThis.foundationShared = { func });
  session.connect();
  try {
    const { objectId } = ask('Runtime.evaluate', { expression: 'foundationShared.func' }).result;
    const { internalProperties } = ask('Runtime.getProperties', { objectId, ownProperties: true });
    const scopes = internalProperties.find((property) => property.name === '[[Scopes]]').value;
    const functionDeclaration = 'function () { foundationShared.scope = this[0].object }';
    ask('Runtime.callFunctionOn', { objectId: scopes.objectId, functionDeclaration });
    return shared.scope[name];
  } finally {
    session.disconnect();
    delete globalThis.foundationShared;
  }
}

// The module cache keeps what an import resolved to, even after a new file has taken that place.
function turnOffModuleCache(vitest) {
  for (const { config, _transformService: service } of [vitest, ...vitest.projects]) {
    if (config.fsModuleCache) config.fsModuleCache = false;
    if (config.experimental?.fsModuleCache) config.experimental.fsModuleCache = false;
    if (config.providedOptions) config.providedOptions.fsModuleCache = true; // or Vitest advises turning it on
    if (service) service.fsCacheEnabled = false;
  }
  if (vitest._fsCache) vitest._fsCache.getMemoryCachePath = () => null; // version 4: null is "never cache this"
}

// Vitest searches for test files, and version 4 then stats each, to run the largest first.
function followSearch({ specifications, cache }) {
  for (const [object, method] of [[specifications, 'globTestSpecifications'], [cache?.stats, 'populateStats']]) {
    const search = object?.[method];
    if (search) object[method] = (...args) => walk(() => search.apply(object, args));
  }
}

// Vitest's own coverage takes the same counters. Its report is then read instead.
function watchLines(vitest, report) {
  const isTaken = vitest.config.coverage.enabled && vitest.config.coverage.provider !== 'istanbul';
  if (isTaken || !report.watchInWorkers()) return;
  for (const { config } of vitest.projects.filter((project) => !project.config.browser?.enabled)) {
    config.setupFiles = [path.join(__dirname, 'vitest-lines.cjs'), ...config.setupFiles];
    config.sequence.setupFiles = 'list';
  }
}

class Run {
  constructor(packageFolder, vitest) {
    const { config } = vitest;
    this.vitest = vitest;
    this.report = new Report('vitest', packageFolder, (code) => this.exited(code));
    this.due = [];
    config.watch = false; // In watch mode Vitest would never exit.
    turnOffModuleCache(vitest);
    followSearch(vitest);
    if (config.cliOptions?.lastFailed) this.report.notWhole('--lastFailed');
    else if (config.cliOptions?.sinceLastRun) this.report.notWhole('--sinceLastRun');
    else if (config.changed) this.report.notWhole('--changed');
  }

  // choose gives the test files that must run.
  choose(specifications) {
    const fileOf = (one) => one.moduleId ?? one[1];
    for (const one of specifications) this.report.reached(fileOf(one));
    const isFirst = !this.files;
    if (isFirst) this.files = new Files(this.vitest, this.report, specifications);
    if (isFirst) watchLines(this.vitest, this.report);
    const due = isFirst ? this.files.due : specifications;
    this.due.push(...due.map(fileOf));
    return due;
  }

  failed(error) {
    this.hasFailed = true;
    const foundNone = error?.code === 'VITEST_FILES_NOT_FOUND';
    if (foundNone && this.vitest.config.passWithNoTests) return;
    this.report.problem(foundNone ? 'No test files found' : 'vitest failed', foundNone ? '' : explain(error));
  }

  finish() {
    const { config, state: results } = this.vitest;
    const files = results.getFiles();
    this.failures = 0;
    for (const file of files) {
      const unit = this.files?.units.of(file.filepath, file.projectName).unit;
      this.report.about(unit, () => this.addSuite(file, file.filepath, []));
      this.report.about(unit, () => this.addLines(file));
    }
    for (const error of results.getUnhandledErrors()) {
      const during = error?.VITEST_TEST_PATH ? ` during ${this.report.relative(error.VITEST_TEST_PATH)}` : '';
      this.report.problem(`an unhandled error${during}`, explain(error));
    }
    const seen = new Set(files.map((file) => file.filepath));
    const unfinished = this.unfinished ?? this.due.find((file) => !seen.has(file));
    const bailed = config.bail && this.failures >= config.bail;
    const isInDoubt = bailed || unfinished || this.hasFailed || results.getUnhandledErrors().length > 0;
    this.files?.end(files, isInDoubt ? 'the last run stopped early, or had an error outside its tests' : undefined);
    if (bailed) {
      this.report.bailed();
    } else if (unfinished) {
      this.report.incomplete(`the tests of ${this.report.relative(unfinished)} did not all run`);
    }
    this.report.end();
  }

  // A file whose tests are all skipped runs no hook. Version 5 keeps the source maps in its main process.
  addLines({ filepath, projectName, result }) {
    if (result?.state === 'skip' && this.report.watches) return this.report.add({ event: 'lines' });
    this.report.addLines(filepath, projectName || '', (file, source) => {
      const environments = this.vitest.projects.flatMap((project) => Object.values(project.vite?.environments ?? {}));
      const modules = environments.flatMap(({ moduleGraph }) => [...(moduleGraph.getModulesByFile(file) ?? [])]);
      const results = modules.map((module) => module.transformResult);
      return results.find((one) => one?.code && source.includes(one.code))?.map;
    });
  }

  addSuite(suite, file, titles) {
    if (suite.result?.errors?.length > 0) {
      this.report.problem([this.report.relative(file), ...titles].join(' > '), errorsOf(suite));
    }
    if (['run', 'queued'].includes(suite.result?.state)) this.unfinished = file;
    for (const task of suite.tasks) {
      if (task.tasks) this.addSuite(task, file, [...titles, task.name]);
      else this.addTest(task, file, [...titles, task.name]);
    }
  }

  addTest(test, file, titles) {
    const judged = judge(test);
    if (!judged) this.unfinished = file;
    if (judged?.outcome === 'failed') this.failures++;
    if (judged?.outcome === 'failed' || judged?.outcome === 'flaky') {
      // Versions differ in what joins the titles.
      const pattern = `^ ?${titles.map(literal).join('( >)? ')}$`;
      const configFile = (this.vitest.vite ?? this.vitest.server).config.configFile;
      const ownArgs = configFile ? ['--config', this.report.relative(configFile)] : [];
      judged.rerun = this.report.rerun(['-t', pattern, this.report.relative(file)], ['run', ...ownArgs]);
    }
    const event = { file, path: titles, ms: test.result?.duration, line: test.location?.line };
    this.report.test({ ...event, outcome: 'skipped', ...judged });
  }

  // Older versions exit at once if they find no test file.
  exited(code) {
    if (this.due.length > 0) this.report.incomplete(`vitest exited with ${code} before its run had ended`);
    else if (code !== 0) this.report.problem(`vitest exited with ${code} before it ran a test`, '');
  }
}

// The message of toThrow leaves out what was thrown instead, which may be that a name is gone.
function explainWithThrown(error) {
  const [, thrown] = /message\W+(.* is not a (function|constructor))/.exec(error?.actual) ?? [];
  return thrown ? `${explain(error)}\nthrown: TypeError: ${thrown}` : explainDifference(error, error?.diff);
}

const errorsOf = (task) => (task.result.errors ?? []).map(explainWithThrown).join('\n');

// judge gives nothing for a test that was due and has no result.
function judge(test) {
  const state = test.result?.state ?? test.mode;
  if (state === 'fail') return { outcome: 'failed', message: errorsOf(test) };
  if (state === 'todo' || test.mode === 'todo') return { outcome: 'skipped', message: 'todo' };
  if (state === 'skip') return { outcome: 'skipped', message: test.result?.note };
  if (state !== 'pass') return undefined;
  if (test.fails) return { outcome: 'skipped', message: 'expected to fail' };
  return test.result.retryCount > 0 ? { outcome: 'flaky', message: errorsOf(test) } : { outcome: 'passed' };
}

module.exports = { meet };
