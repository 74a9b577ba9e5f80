// Meets Jest in its main process, by one more reporter.
'use strict';

const fs = require('fs');
const path = require('path');
const { Files, followFileMap } = require('./jest-units.cjs');
const { hide, state } = require('./preload.cjs');
const { Report, explain, literal, unmet } = require('./report.cjs');
const { RUN_ONLY, borrow } = require('./units.cjs');

const RUNS_NO_TESTS = ['listTests', 'showConfig', 'clearCache', 'collectTests'];
const PARTIAL = ['changedSince', 'lastCommit', 'changedFilesWithAncestor', 'onlyChanged', 'onlyFailures'];

// current is the reporter of the run in progress.
let current;

// meet takes the module of @jest/core, through whose runCLI every program starts Jest.
function meet(packageFolder, coreModule) {
  const core = coreModule.exports;
  if (typeof core.runCLI !== 'function') throw new Error('it has no runCLI');
  let hooked;

  async function runCLI(argv, ...rest) {
    if (state.hidden || RUNS_NO_TESTS.some((option) => argv[option])) return core.runCLI(argv, ...rest);
    try {
      await (hooked = hooked || hookScheduler(core, packageFolder));
    } catch (error) {
      unmet('jest', packageFolder, error.message);
      return core.runCLI(argv, ...rest);
    }
    const show = hide();
    const reporter = (current = new Reporter(packageFolder, argv));
    try {
      // In watch mode Jest would never exit.
      const result = await core.runCLI({ ...argv, watch: false, watchAll: false }, ...rest);
      reporter.finish(result.globalConfig);
      return result;
    } catch (error) {
      reporter.report.problem('jest failed', explain(error));
      throw error;
    } finally {
      reporter.report.end();
      current = undefined;
      delete process.env.FOUNDATION_JEST_MARKS;
      show();
    }
  }

  const exported = { ...Object.getOwnPropertyDescriptors(core), runCLI: { value: runCLI, enumerable: true } };
  coreModule.exports = Object.defineProperties({}, exported);
}

// hookScheduler adds the reporter where Jest has chosen its test files, and has not yet run them.
async function hookScheduler(core, packageFolder) {
  const { prototype } = core.TestScheduler || (await core.createTestScheduler({ reporters: [] }, {}, {})).constructor;
  const { scheduleTests } = prototype;
  if (!scheduleTests || !prototype.addReporter) throw new Error('its scheduler takes no reporter');
  prototype.scheduleTests = function (tests, ...rest) {
    const due = current && !current.scheduler ? current.attach(this, tests) : tests;
    return scheduleTests.call(this, due, ...rest);
  };
  followFileMap(packageFolder, () => !current || current.choosesByContent);
}

class Reporter {
  constructor(packageFolder, argv) {
    this.report = new Report('jest', packageFolder, (code) => this.exited(code));
    this.ownArgs = argv.config && fs.existsSync(argv.config) ? ['--config', argv.config] : [];
    this.choosesByContent = [...PARTIAL, 'findRelatedTests'].some((option) => argv[option]);
    this.due = new Set();
    this.running = new Set();
    this.failed = false;
  }

  // attach gives the test files that must run.
  attach(scheduler, tests) {
    this.scheduler = scheduler;
    this.files = new Files(this.report, scheduler._globalConfig, tests);
    this.due = new Set(this.files.due);
    for (const test of tests) this.report.reached(test.path);
    borrow(RUN_ONLY, () => this.askForMarks(this.files.due));
    this.watchLines(scheduler._globalConfig, this.files.due);
    scheduler.addReporter(this);
    return this.files.due;
  }

  // askForMarks adds a set-up file to each project that may have a .only or a test.failing.
  askForMarks(tests) {
    const major = parseInt(this.report.version, 10);
    const marked = major < 30 ? /\.(only|failing)\b|\bf(it|describe)[.(]/ : /\.only\b|\bf(it|describe)[.(]/;
    const usesCircus = (test) => major >= 27 && test.context.config.testRunner.includes('jest-circus');
    const suspects = tests.filter((test) => usesCircus(test) && marked.test(fs.readFileSync(test.path, 'utf8')));
    if (suspects.length === 0) return;
    this.marksFile = path.join(state.folder, `jest-${process.pid}.marks`);
    fs.writeFileSync(this.marksFile, '');
    process.env.FOUNDATION_JEST_MARKS = this.marksFile;
    for (const context of new Set(suspects.map((test) => test.context))) {
      const setupFilesAfterEnv = [path.join(__dirname, 'jest-marks.cjs'), ...context.config.setupFilesAfterEnv];
      context.config = Object.freeze({ ...context.config, setupFilesAfterEnv });
    }
  }

  // Jest's own coverage may take the same counters. Its report is then read instead.
  watchLines({ collectCoverage, coverageProvider }, tests) {
    if ((collectCoverage && coverageProvider === 'v8') || !this.report.watchInWorkers()) return;
    const testRunner = path.join(__dirname, 'jest-lines.cjs');
    for (const context of new Set(tests.map((test) => test.context))) {
      context.config = Object.freeze({ ...context.config, testRunner, ownTestRunner: context.config.testRunner });
    }
  }

  onTestStart(test) {
    this.running.add(test.path);
  }

  onTestResult(test, result) {
    this.report.about(this.files.of(test).unit, () => this.addResult(test, result));
    this.files.ran(test, result);
  }

  addResult(test, result) {
    const file = test.path;
    const name = this.report.relative(file);
    this.report.addLines(file, test.context.config.id ?? test.context.config.name);
    this.running.delete(file);
    this.due.delete(test);
    const marks = new Set(this.marksFile ? fs.readFileSync(this.marksFile, 'utf8').split('\n') : []);
    const isMarked = (...mark) => marks.has(JSON.stringify(mark));
    if (isMarked('only', file) && result.numPendingTests > 0) this.report.strayOnly(file);
    for (const one of result.testResults) {
      const titles = [...one.ancestorTitles, one.title];
      const judged = judge(one, one.failing || isMarked('failing', file, ...titles));
      if (judged.outcome === 'failed' || judged.outcome === 'flaky') {
        judged.rerun = this.report.rerun(['-t', `^${literal(titles.join(' '))}$`, name], this.ownArgs);
      }
      this.report.test({ file, path: titles, ms: one.duration, line: one.location?.line, ...judged });
    }
    this.failed = this.failed || result.numFailingTests > 0;
    if (result.testExecError) this.report.problem(name, result.failureMessage || explain(result.testExecError));
  }

  onRunStart() {}
  onRunComplete() {}
  getLastError() {}

  finish(config) {
    this.files?.end();
    const option = PARTIAL.find((name) => config[name]);
    if (option) this.report.notWhole(`--${option}`);
    if (this.due.size > 0) this.report.incomplete(`jest did not run ${this.firstDue()}`);
    // Coverage under a threshold is the error of a reporter.
    for (const error of this.scheduler?._dispatcher?.getErrors() ?? []) this.report.problem(error.message, '');
  }

  exited(code) {
    const [running] = this.running;
    if (!this.scheduler) {
      this.report.problem(`jest exited with ${code} before it ran a test`, '');
    } else if (this.failed && this.scheduler._globalConfig?.bail) {
      if (this.due.size > 0) this.report.bailed();
    } else if (running) {
      this.report.incomplete(`${this.report.relative(running)} exited before its tests had ended`);
    } else {
      this.report.incomplete(`jest exited with ${code} before its run had ended`);
    }
  }

  firstDue() {
    return this.report.relative([...this.due][0].path);
  }
}

function judge(test, expectedToFail) {
  const message = [...(test.retryReasons ?? []), ...(test.failureMessages ?? [])].join('\n');
  if (test.status === 'todo') return { outcome: 'skipped', message: 'todo' };
  if (['pending', 'skipped', 'disabled'].includes(test.status)) return { outcome: 'skipped' };
  if (test.status !== 'passed') return { outcome: 'failed', message };
  if (test.invocations > 1) return { outcome: 'flaky', message };
  return expectedToFail ? { outcome: 'skipped', message: 'expected to fail' } : { outcome: 'passed' };
}

module.exports = { meet };
