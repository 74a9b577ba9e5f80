// Node loads this file first in each process of a provider's command. It waits for a
// test runner to start, and only then loads that runner's script.
// Its syntax is that of Node 8, so that it breaks no program.
'use strict';

const EventEmitter = require('events');
const { existsSync } = require('fs');
const path = require('path');

const Module = module.constructor; // require('module') would load much more

const FOLDER_VARIABLE = 'FOUNDATION_RUNNERS';
const UNIT_VARIABLE = 'FOUNDATION_UNIT';
const MARKER = '.met-runners';
const PRELOAD_OPTION = /--require[= ]("[^"]*\.met-runners[^"]*"|\S*\.met-runners\S*) ?/g;
const RUNNER_PROGRAM = /^(.*[\\/]node_modules[\\/](jest|vitest|mocha)(?:-cli)?)[\\/]/;
const JEST_LIBRARY = /^(.*[\\/]@jest[\\/]core)[\\/]build[\\/](?:index|jest)\.js$/;
const MOCHA_LIBRARY = /^(.*[\\/]mocha)[\\/]lib[\\/]mocha\.c?js$/;

const listed = (folders) => (folders || '').split(path.delimiter);
const withoutPreload = (options) => (options || '').replace(PRELOAD_OPTION, '').trim();

// A task runner may drop the variable, so PATH names the folder too.
const folder = process.env[FOLDER_VARIABLE] || listed(process.env.PATH).find((entry) => entry.endsWith(MARKER));

const state = {
  folder,
  // hidden is true while tests run. A runner that they start is their subject, and is left alone.
  hidden: false,
  // started is true once a runner has begun its report, and hooked has the runners whose scripts are in place.
  started: false,
  hooked: new Set(),
  // children has the arguments of each process that this one started.
  children: [],
  // unit has the fields of the event that ends this process's unit, if `node --test` started it for one file.
  unit: undefined,
  // watchesLines is true if a source has changed. counter then counts the lines that run here, if tests do.
  watchesLines: Boolean(folder) && parseInt(process.versions.node, 10) >= 18 && existsSync(path.join(folder, 'lines.json')),
  counter: undefined,
};
module.exports = { UNIT_VARIABLE, state, hide };

// hide gives this process and its children the environment that they would have without us.
// It returns the function that undoes that.
function hide() {
  const env = process.env;
  const before = {};
  const set = (name, value) => {
    before[name] = env[name];
    if (value) env[name] = value;
    else delete env[name];
  };
  for (const name of Object.keys(env)) {
    if (!env[name].includes(MARKER)) continue;
    if (name === 'NODE_OPTIONS') set(name, withoutPreload(env[name]));
    else if (name === FOLDER_VARIABLE) set(name, '');
    else if (/PATH$/i.test(name)) {
      set(name, listed(env[name]).filter((entry) => !entry.includes(MARKER)).join(path.delimiter));
    }
  }
  process.execArgv = process.execArgv.filter((arg) => !(arg.startsWith('--require=') && arg.includes(MARKER)));
  const wasHidden = state.hidden;
  state.hidden = true;
  return () => {
    Object.assign(env, before);
    state.hidden = wasHidden;
  };
}

// countLines must be called before any of the project's code is loaded.
function countLines() {
  if (!state.counter && state.watchesLines) state.counter = require('./lines.cjs').start(folder);
}

// followChildren keeps this file preloaded in child processes. A package manager may put
// another node before the wrapper on PATH, and a script may then overwrite NODE_OPTIONS.
function followChildren() {
  const isWrappers = (entry) => entry.includes(MARKER) && path.basename(entry) === 'bin';
  const option = `--require=${JSON.stringify(__filename)}`;
  const { prototype } = require('child_process').ChildProcess;
  const spawn = prototype.spawn;
  prototype.spawn = function (options) {
    if (!state.hidden && options.envPairs) {
      const update = (name, change) => {
        const at = options.envPairs.findIndex((pair) => pair.startsWith(`${name}=`));
        const old = at < 0 ? '' : options.envPairs.splice(at, 1)[0].slice(name.length + 1);
        const value = change(old);
        if (value) options.envPairs.push(`${name}=${value}`);
      };
      update(FOLDER_VARIABLE, () => folder);
      update('NODE_OPTIONS', (old) => `${option} ${withoutPreload(old)}`.trim());
      update('PATH', (old) => {
        const entries = listed(old);
        return entries.filter(isWrappers).concat(entries.filter((entry) => !isWrappers(entry))).join(path.delimiter);
      });
      state.children.push(options.args);
    }
    return spawn.apply(this, arguments);
  };
}

// meet runs a runner's script. If the script does not fit this version, the runner goes on as usual.
function meet(runner, packageFolder, ...rest) {
  const giveUp = (error) => require('./report.cjs').unmet(runner, packageFolder, error.message);
  state.hooked.add(runner);
  try {
    return Promise.resolve(require(`./${runner}.cjs`).meet(packageFolder, ...rest)).catch(giveUp);
  } catch (error) {
    return Promise.resolve(giveUp(error));
  }
}

// Jest and Mocha are met when their libraries load, whichever program loads them.
function watchModules() {
  const load = Module.prototype.load;
  Module.prototype.load = function (file) {
    const result = load.apply(this, arguments);
    const jest = JEST_LIBRARY.exec(file);
    const mocha = MOCHA_LIBRARY.exec(file);
    if (jest && !state.hidden) meet('jest', jest[1], this);
    if (mocha && !state.hidden) meet('mocha', mocha[1], this.exports);
    return result;
  };
}

// node:test and Vitest load where no hook sees them, but both soon make an event emitter.
function watchEmitters() {
  const init = EventEmitter.init;
  const insideVitest = Boolean(process.env.VITEST);
  EventEmitter.init = function () {
    const result = init.apply(this, arguments);
    if (state.hidden) return result;
    if (this.constructor && /^(Tests|Tap)Stream$/.test(this.constructor.name)) meet('node', '', this);
    else if (!insideVitest && !state.hooked.has('vitest') && process.env.VITEST) meet('vitest', '');
    return result;
  };
}

// watchProgram handles a process that is a runner's own program.
function watchProgram() {
  if (process.execArgv.includes('--test')) {
    // With --test-isolation=none, Node has made its root test already, and loads this file inside it.
    const { executionAsyncResource } = require('async_hooks');
    const root = executionAsyncResource ? executionAsyncResource() : {};
    if (root.reporter) meet('node', '', root.reporter);
    if (root.reporter) countLines();
    return;
  }
  if (/(test|spec)[^\\/]*$|[\\/]tests?[\\/]/.test(process.argv[1]) && !process.argv[1].includes('node_modules')) {
    countLines(); // It may be a file of node:test that is run by itself.
  }
  if (!/jest|vitest|mocha/.test(process.argv[1] || '')) return;
  let main;
  try {
    main = require('fs').realpathSync(process.argv[1]);
  } catch (error) {
    return; // Node says that the script is missing.
  }
  const [, packageFolder, runner] = RUNNER_PROGRAM.exec(main) || [];
  if (!runner || !/^(jest|vitest|_?mocha|cli)(\.[cm]?js)?$/.test(path.basename(main))) return;
  process.on('exit', (code) => require('./report.cjs').checkStarted(runner, packageFolder, code));
  if (runner === 'mocha') countLines();
  if (runner !== 'vitest') return;
  const runMain = Module.runMain;
  Module.runMain = (...args) => meet('vitest', packageFolder).then(() => runMain(...args));
}

// A program that calls process.exit may do so before its first node:test test is declared.
function watchExit() {
  let ranOut = false;
  process.once('beforeExit', () => (ranOut = true));
  process.on('exit', (code) => {
    const mayHaveTests = process.env.NODE_TEST_CONTEXT || process.moduleLoadList.includes('NativeModule test');
    if (code === 0 && !ranOut && !state.started && mayHaveTests) require('./node.cjs').exitedWithoutTests();
  });
}

function enterUnit() {
  state.unit = JSON.parse(process.env[UNIT_VARIABLE]);
  delete process.env[UNIT_VARIABLE];
  require('./units.cjs').mark(state.unit.unit);
  process.on('exit', () => state.started || require('./node.cjs').endWithoutTests());
}

if (process.versions.bun || process.versions.deno) {
  // They may read NODE_OPTIONS, but lack the hooks.
} else if (!folder) {
  hide();
} else if (process.env.NODE_TEST_CONTEXT) {
  hide();
  require('./node.cjs').awaitTests();
  watchExit();
  if (process.env[UNIT_VARIABLE]) enterUnit();
  countLines();
} else {
  followChildren();
  watchModules();
  watchEmitters();
  watchProgram();
  watchExit();
}
