// Meets Mocha, by listening to the runner that its reporter listens to. With --parallel, that runner
// repeats what the workers saw.
'use strict';

const path = require('path');
const { hide, state } = require('./preload.cjs');
const { Report, explain, explainDifference, literal } = require('./report.cjs');

// runs has the run in progress of each Mocha instance.
const runs = new WeakMap();

function meet(packageFolder, Mocha) {
  const { prototype } = Mocha;
  if (!prototype?.run || !Mocha.Suite?.prototype.hasOnly) throw new Error('it is older than Mocha 6');

  // A run begins when its files load, since a file may fail or exit right there.
  const begin = (mocha) => {
    if (!state.hidden) runs.set(mocha, new Run(packageFolder, mocha, Mocha.reporters.Base));
    return runs.get(mocha);
  };
  const { loadFilesAsync, run } = prototype;
  if (loadFilesAsync) {
    prototype.loadFilesAsync = function (...args) {
      const begun = begin(this);
      return loadFilesAsync.apply(this, args).catch((error) => {
        begun?.failToLoad(error);
        throw error;
      });
    };
  }
  prototype.run = function (done) {
    const begun = begin(this);
    if (!begun) return run.call(this, done);
    const runner = run.call(this, (failures) => {
      begun.finish(failures);
      if (done) done(failures);
    });
    begun.listen(runner);
    return runner;
  };
}

class Run {
  constructor(packageFolder, mocha, baseReporter) {
    this.mocha = mocha;
    this.baseReporter = baseReporter;
    this.show = hide();
    this.report = new Report('mocha', packageFolder, () => this.exited());
    this.results = 0;
    this.failures = 0;
    mocha.suite.on('pre-require', (_, file) => (this.file = file));
  }

  listen(runner) {
    const { dryRun, bail } = this.mocha.options;
    this.runner = runner;
    this.file = undefined;
    for (const file of this.mocha.files) this.report.reached(path.resolve(file));
    runner.on('start', () => this.checkOnly());
    runner.on('suite', (suite) => (this.file = suite.file));
    runner.on('test', (test) => (this.file = test.file));
    runner.on('pending', (test) => this.add(test, 'skipped'));
    runner.on('pass', (test) => {
      if (dryRun) this.add(test, 'skipped', 'listed, not run');
      else this.add(test, test.currentRetry() > 0 ? 'flaky' : 'passed');
    });
    runner.on('fail', (test, error) => {
      this.failures++;
      this.bailed = this.bailed || bail || test.parent?.bail?.();
      if (test.type === 'test') this.add(test, 'failed', this.explainFailure(error));
      else this.report.problem(test.fullTitle(), explain(error));
    });
    // A reporter may exit as soon as it hears of the end.
    runner.prependListener('end', () => (this.ended = true));
  }

  // Mocha's reporter has turned the compared values into text by now. Node's assert has a diff in its message.
  explainFailure(error) {
    const { actual, expected, code } = Object(error);
    const hasDiff = typeof actual === 'string' && typeof expected === 'string' && code !== 'ERR_ASSERTION';
    return explainDifference(error, hasDiff && this.baseReporter.generateDiff(actual, expected));
  }

  add(test, outcome, message) {
    const name = test.fullTitle();
    const suites = name.slice(0, name.length - test.title.length).trimEnd();
    const event = { file: test.file, path: suites ? [suites, test.title] : [test.title], name, outcome, message };
    if (outcome === 'failed' || outcome === 'flaky') {
      const file = test.file ? [this.report.relative(test.file)] : [];
      event.rerun = this.report.rerun(['--grep', `^${literal(name)}$`, ...file], []);
    }
    this.results++;
    this.report.test({ ...event, ms: test.duration });
  }

  // By the start, Mocha has dropped the tests that .only leaves out, and it never tells of them.
  checkOnly() {
    if (!this.runner.suite.hasOnly()) return;
    let file;
    this.runner.suite.eachTest((test) => (file = file || test.file));
    this.report.strayOnly(file);
  }

  failToLoad(error) {
    this.report.problem(this.file ? this.report.relative(this.file) : 'mocha failed', explain(error));
    this.close();
  }

  finish(failures) {
    const ranAll = this.results >= this.runner.total && !this.runner.isParallelMode?.();
    if (failures > this.failures) this.report.problem('mocha counts a failure outside the tests', '');
    if (this.bailed && !ranAll) this.report.bailed();
    else if (this.runner._abort && !ranAll) this.report.incomplete('the run of mocha was aborted');
    this.close();
  }

  exited() {
    if (this.ended) return this.finish(this.runner.failures);
    const who = this.file ? this.report.relative(this.file) : 'mocha';
    this.report.incomplete(`${who} exited before its tests had ended`);
  }

  close() {
    runs.delete(this.mocha);
    this.report.end();
    this.show();
  }
}

module.exports = { meet };
