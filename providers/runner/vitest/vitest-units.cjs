// Makes a unit of each test file, where Vitest gives each a process of its own.
//
// The main process resolves, reads and compiles the modules for its workers. Its read of a module
// binds the units that were sent that module. All else that it does binds every unit, and its stats bind names.
'use strict';

const fs = require('fs');
const { OUTSIDE, RUN_ONLY, Units, borrow, firstReason, mark, measuresCoverage, onSpawn } = require('./units.cjs');

const KNOWN_VERSION = /^(4\.1|5\.\d+)\./;
const OWN_PLUGIN = /^(vite:|vitest(:|$)|builtin:|native:|alias$)/;
const OWN_ENVIRONMENTS = ['node', 'jsdom', 'happy-dom', 'edge-runtime'];
const PLAIN_REPORTERS = ['default', 'verbose', 'dot', 'tree', 'agent', 'minimal', 'github-actions'];
const PRELOAD = /(^| )(-r|--require|--import|--(experimental-)?loader)\b/;

const withoutQuery = (id) => id.replace(/[?#].*$/s, '');

function whyWhole(vitest, version, specifications) {
  if (!KNOWN_VERSION.test(version)) return `Vitest ${version} is not known to keep test files apart`;
  const { config } = vitest;
  const projects = [...new Set([vitest.getRootProject(), ...specifications.map((one) => one.project)])];
  const plugins = projects.flatMap((project) => project.vite.config.plugins);
  const plugin = plugins.find((one) => !OWN_PLUGIN.test(one.name));
  const options = [process.env.NODE_OPTIONS, ...projects.flatMap((project) => project.config.execArgv)];
  return firstReason({
    'its test files share a process': specifications.some((one) => one.pool !== 'forks' || !one.project.config.isolate),
    'coverage is measured': config.coverage.enabled || measuresCoverage(),
    'a reporter needs every test': config.reporters.some((reporter) => !PLAIN_REPORTERS.includes(reporter[0])),
    'the suite has a global set-up': projects.some((project) => project.config.globalSetup.length > 0),
    'its workers preload a script': PRELOAD.test(options.join(' ')),
    'Vitest chooses among the files itself': config.shard || config.changed || config.related,
    [`the plug-in ${plugin?.name} may carry state from one file to another`]: plugin,
  });
}

class Files {
  constructor(vitest, report, specifications) {
    this.report = report;
    this.units = new Units('vitest', process.argv.slice(2), whyWhole(vitest, report.version, specifications));
    const fieldsOf = (one) => this.units.of(one.moduleId, one.project?.name);
    this.due = specifications.filter((one) => this.units.whyWhole || !this.units.reuse(report, fieldsOf(one)));
    this.environments = vitest.projects.flatMap((project) => Object.values(project.vite?.environments ?? {}));
    // workers has what each unit's process was sent, and modules the files that were read for any.
    this.workers = new Map();
    this.modules = new Set();
    this.undo = [];
    if (this.units.whyWhole) return;
    this.followReads();
    this.undo.push(onSpawn((child, _, start) => this.followWorker(child, start)));
    this.undo.push(() => mark(OUTSIDE));
    mark(OUTSIDE, 'names');
  }

  // followReads takes aside one read of each test file, for its leading comment, and one of each module that
  // no plug-in loads. Any further read, as of a style sheet that another includes, binds every unit.
  followReads() {
    const expected = new Map();
    const expect = (file, count) => expected.set(file, (expected.get(file) ?? 0) + count);
    for (const file of new Set(this.due.map((one) => one.moduleId))) expect(file, 1);
    for (const { pluginContainer: container } of this.environments) {
      const { load } = container;
      container.load = async (id, ...rest) => {
        const loaded = await load.call(container, id, ...rest);
        if (typeof loaded !== 'string' && loaded?.code == null) expect(withoutQuery(id), 1);
        return loaded;
      };
      this.undo.push(() => (container.load = load));
    }
    const { readFile } = fs.promises;
    fs.promises.readFile = async (file, ...rest) => {
      if (!expected.get(file)) return readFile(file, ...rest);
      expect(file, -1);
      this.modules.add(file);
      return borrow(RUN_ONLY, () => fs.readFileSync(file, ...rest));
    };
    this.undo.push(() => (fs.promises.readFile = readFile));
  }

  // followWorker marks a child when it is told to run a file, and notes the modules in the answers that it gets.
  followWorker(child, start) {
    const result = start();
    const { send } = child;
    const worker = { files: new Set() };
    if (!send) return result;
    child.send = (message, ...rest) => {
      if (message?.type === 'start') worker.project = message.context.config.name;
      if (message?.type === 'run' && message.context.files.length === 1) {
        const { files: [{ filepath }], environment } = message.context;
        const { unit } = this.units.of(filepath, worker.project);
        worker.files.add(filepath);
        worker.isForeign = !OWN_ENVIRONMENTS.includes(environment.name);
        this.workers.set(unit, worker);
        mark(unit, `child=${child.pid}`);
      }
      // An answer is one module, a table of modules, or an error that may be about any.
      worker.sawError ||= Boolean(message?.e);
      const ids = [message?.r, ...Object.values(Object(message?.r))].flatMap((module) => [module?.file, module?.id]);
      for (const id of ids.filter((one) => typeof one === 'string')) worker.files.add(id).add(withoutQuery(id));
      return send.call(child, message, ...rest);
    };
    return result;
  }

  // readsOf gives the modules that a worker was sent, with all that they import.
  readsOf(worker) {
    if (worker.sawError) return [...this.modules];
    const files = new Set(worker.files);
    for (const file of files) {
      const nodes = this.environments.flatMap(({ moduleGraph }) => [...(moduleGraph.getModulesByFile(file) ?? [])]);
      for (const imported of nodes.flatMap((node) => [...node.importedModules])) files.add(imported.file);
    }
    return [...files].filter((file) => this.modules.has(file));
  }

  // end ends the unit of each file that has a result. doubt says why no result can be relied on.
  end(results, doubt) {
    for (const undo of this.undo.splice(0)) undo();
    const unclaimed = new Set(this.modules);
    for (const { filepath, projectName, result } of results) {
      const fields = this.units.of(filepath, projectName);
      const worker = this.workers.get(fields.unit);
      const reads = worker ? this.readsOf(worker) : [];
      const foreign = worker?.isForeign ? 'it has an environment of its own' : undefined;
      const mustRun = this.units.whyWhole ?? doubt ?? foreign;
      for (const file of reads) unclaimed.delete(file);
      this.report.add({ event: 'ran', ...fields, ms: result?.duration, reads, mustRun });
    }
    for (const file of unclaimed) fs.existsSync(file); // This binds it to every unit.
  }
}

module.exports = { Files };
