// Finds out which of the watched lines this process runs, from V8's own counters, so that no source is altered.
// The Go package runner describes the exchange, and the marks.
'use strict';

// Tests may replace these later.
const { existsSync, readFileSync, rmSync, writeFileSync } = require('fs');
const { SourceMap, syncBuiltinESMExports } = require('module');
const { basename, dirname, join, resolve } = require('path');
const { fileURLToPath } = require('url');
const { parse, stringify } = JSON;

// WORKER_VARIABLE gives a runner's workers the runners' folder.
const WORKER_VARIABLE = 'FOUNDATION_LINES';
const SCRIPT = /\.([cm]?[jt]sx?|vue|svelte)$/;
const MAP_COMMENT = /\/\/[#@] sourceMappingURL=(\S+)\s*$/gm;
// These programs run none of the project's JavaScript, and neither do the threads that these modules start.
const HARMLESS_PROGRAM = /^(git|esbuild|uname|which|cat|echo|ls|sleep|true|false)(\.exe)?( [^;&|`$]*)?$/;
const HARMLESS_THREAD = /[\\/](esbuild|synckit)[\\/]|InternalWorker|new (Async)?(Loader)?Hooks?/;

// readWatch gives nothing if no JavaScript is watched.
function readWatch(folder) {
  try {
    const watch = parse(readFileSync(join(folder, 'lines.json'), 'utf8'));
    return Object.keys(watch.files).some((file) => SCRIPT.test(file)) ? watch : undefined;
  } catch (error) {
    return undefined;
  }
}

// Counter counts from when it is made. Counts that another tool takes, as c8 does, would be lost to both.
class Counter {
  constructor(watch) {
    this.watch = watch;
    this.session = new (require('inspector').Session)();
    this.session.connect();
    this.ask('Profiler.enable');
    this.ask('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
    this.followChildren();
  }

  ask(method, parameters) {
    let answer;
    this.session.post(method, parameters, (_, result) => (answer = result)); // Its own thread answers at once.
    return answer;
  }

  followChildren() {
    const note = (program) => {
      if (!HARMLESS_PROGRAM.test(String(program).replace(/^\S*[\\/]/, ''))) this.doubt = 'a test starts a program';
    };
    const children = require('child_process');
    const follow = (object, name, programOf) => {
      const apply = (original, self, args) => (note(programOf(...args)), Reflect.apply(original, self, args));
      object[name] = new Proxy(object[name], { apply });
    };
    follow(children.ChildProcess.prototype, 'spawn', ({ file, args }) => (args[1] === '-c' ? args[2] : file));
    for (const name of ['spawnSync', 'execSync', 'execFileSync']) follow(children, name, (program) => program);
    syncBuiltinESMExports();
    require('diagnostics_channel').subscribe('worker_threads', () => {
      if (!HARMLESS_THREAD.test(new Error().stack)) this.doubt = 'a test starts a thread';
    });
  }

  // take gives the events for all that has run since the last call.
  take() {
    const events = [];
    try {
      const scripts = this.ask('Profiler.takePreciseCoverage').result.filter((script) => this.mayBeWatched(script));
      if (scripts.length > 0) this.ask('Debugger.enable');
      for (const script of scripts) {
        const { scriptSource } = this.ask('Debugger.getScriptSource', { scriptId: script.scriptId });
        const originOf = findOrigins(pathOf(script.url), scriptSource);
        if (originOf) events.push(...marksOf(script, scriptSource, originOf, this.watch));
        else events.push({ script, source: scriptSource }); // The runner may have its source map.
      }
    } catch (error) {
      this.doubt = 'the counters cannot be read';
    }
    this.ask('Debugger.disable');
    events.push({ event: 'lines', why: this.doubt });
    this.doubt = undefined;
    return events;
  }

  // restart lets V8 free the scripts that it has counted in.
  restart() {
    this.ask('Profiler.stopPreciseCoverage');
    this.ask('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  }

  // mayBeWatched is true for a watched file, and for one that was built from others of the project.
  mayBeWatched({ url }) {
    const file = pathOf(url);
    if (this.watch.files[file]) return true;
    const isOwn = file.startsWith(this.watch.root) && !/[\\/]node_modules[\\/]/.test(file.slice(this.watch.root.length));
    return isOwn && /\.[cm]?js$/.test(file) && existsSync(file) && readFileSync(file).includes('sourceMappingURL=');
  }
}

const pathOf = (url) => (url.startsWith('file:') ? fileURLToPath(url) : url.replace(/\?.*/s, ''));

// findOrigins gives the function that finds where a token of a script comes from, if that can be told.
function findOrigins(file, source) {
  const url = [...source.matchAll(MAP_COMMENT)].pop()?.[1];
  if (url?.startsWith('data:')) return originsIn(parse(Buffer.from(url.split(',').pop(), 'base64')), file);
  // A wrapper around the source, or types that are blanked out, leave the length of each inner line as it was.
  const lines = source.split('\n');
  const isInPlace = (text, i, all) => i === 0 || i === all.length - 1 || text.length === lines[i]?.length;
  if (!readFileSync(file, 'utf8').split('\n').every(isInPlace)) return undefined;
  const mapFile = url && resolve(dirname(file), decodeURI(url));
  if (mapFile && existsSync(mapFile)) return originsIn(parse(readFileSync(mapFile)), mapFile);
  return (line, column) => ({ file, line, column });
}

// originsIn takes a source map, and the file that holds it.
function originsIn(payload, holder) {
  const map = new SourceMap(payload);
  const fileOf = (name) => {
    const isHolder = payload.sources.length === 1 && basename(pathOf(name || holder)) === basename(holder);
    return isHolder ? holder : resolve(dirname(holder), payload.sourceRoot ?? '', pathOf(name ?? ''));
  };
  const files = new Map(payload.sources.map((name) => [name, fileOf(name)]));
  return (line, column) => {
    const entry = map.findEntry(line, column);
    if (entry.generatedLine !== line || entry.generatedColumn !== column) return {};
    return { file: files.get(entry.originalSource), line: entry.originalLine, column: entry.originalColumn };
  };
}

// marksOf gives an event for each watched file in a script. A line has run if its first token has.
function marksOf(script, source, originOf, { files: watched }) {
  const firstTokens = new Map();
  let lineStart = 0;
  source.split('\n').forEach((text, line) => {
    for (const token of text.matchAll(/[\w$]+|[^\s\w$})\];,]/g)) {
      const origin = originOf(line, token.index);
      if (!watched[origin.file] || token[0] === 'else') continue;
      if (!firstTokens.has(origin.file)) firstTokens.set(origin.file, []);
      const tokens = firstTokens.get(origin.file);
      if (tokens[origin.line]?.column <= origin.column) continue;
      tokens[origin.line] = { column: origin.column, offset: lineStart + token.index };
    }
    lineStart += text.length + 1;
  });
  return [...firstTokens].map(([file, tokens]) => {
    const markOf = (_, line) => (tokens[line] ? markAt(script, tokens[line].offset) : '-');
    return { event: 'lines', file, marks: watched[file].replace(/\S/g, markOf) };
  });
}

// markAt goes by the narrowest range around an offset. A function that came from a cache has no finer ranges.
function markAt(script, offset) {
  let narrowest = { size: Infinity, mark: 'x' };
  for (const { ranges, isBlockCoverage } of script.functions) {
    for (const { startOffset, endOffset, count } of ranges) {
      const size = endOffset - startOffset;
      if (offset < startOffset || offset >= endOffset || size > narrowest.size) continue;
      narrowest = { size, mark: count === 0 ? 'x' : isBlockCoverage ? 'r' : '?' };
    }
  }
  return narrowest.mark;
}

// start gives nothing if there is nothing to count, or no way to.
function start(folder) {
  const watch = readWatch(folder);
  const isTaken = process.env.NODE_V8_COVERAGE || process.execArgv.includes('--experimental-test-coverage');
  try {
    return watch && !isTaken ? new Counter(watch) : undefined;
  } catch (error) {
    return undefined;
  }
}

const NOT_COUNTED = [{ event: 'lines', why: 'they were not counted' }];

// tell adds what a counter took to a report. mapOf gives the source map of a module that has none inline.
function tell(report, folder, taken = NOT_COUNTED, mapOf = () => undefined) {
  const eventsOf = ({ script, source }) => {
    const file = pathOf(script.url);
    const map = mapOf(file, source);
    if (!map?.sources) return [{ event: 'lines', why: 'a script has no source map' }];
    return marksOf(script, source, originsIn(map, file), readWatch(folder));
  };
  for (const event of taken.flatMap((one) => (one.script ? eventsOf(one) : one))) report.add(event);
}

// A worker leaves the events of each test file in a file, for the runner's main process to collect.
function fileFor(folder, ...test) {
  return join(folder, `${require('crypto').createHash('sha256').update(stringify(test)).digest('hex')}.lines`);
}

function leave(folder, counter, ...test) {
  if (counter) writeFileSync(fileFor(folder, ...test), stringify(counter.take()));
}

function collect(folder, ...test) {
  const file = fileFor(folder, ...test);
  const taken = existsSync(file) ? parse(readFileSync(file, 'utf8')) : undefined;
  rmSync(file, { force: true });
  return taken;
}

module.exports = { WORKER_VARIABLE, collect, leave, readWatch, start, tell };
