// The tools that are built from this repository's own Go and Java, and again whenever that changes.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { root, run } from './run.js';

const COPY_JARS = 'org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies';
const JAVA_NEEDS = 'a JDK (17 or later) and Maven';

/** Short-lived JVMs that share a few cores do best without the optimising compiler and its threads. */
const LIGHT_JVM = ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC'];

/** A static binary, which runs in any container. */
export function goProgram(program, source, command = ['build']) {
  return builtFrom(source, program, 'Go', (cwd, path) => {
    const env = { ...process.env, CGO_ENABLED: '0' };
    run('go', [...command, '-trimpath', '-ldflags=-s -w', '-o', path, '.'], { cwd, env });
  });
}

/**
 * A script that starts `main`, from the source's src/ and the jars that its pom.xml names.
 * It is compiled against the first of `pulsarVersions`, and PULSAR_VERSION runs it with another.
 */
export function javaProgram(program, source, { main, pulsarVersions }) {
  return builtFrom(source, program, JAVA_NEEDS, (cwd, path) => {
    const home = dirname(dirname(path));
    const [newest] = pulsarVersions;
    for (const version of pulsarVersions) fetchJars(cwd, join(home, version), `-Dpulsar.version=${version}`);
    compile(cwd, join(home, newest), join(home, 'classes'));
    writeLauncher(path, `\${PULSAR_VERSION:-${newest}}`, `${LIGHT_JVM.join(' ')} $JAVA_OPTS`, main);
  });
}

/** A script that is `java` with such a class path. The caller names the JVM's flags and the class. */
export function javaWithClasses(program, source) {
  return builtFrom(source, program, JAVA_NEEDS, (cwd, path) => {
    const home = dirname(dirname(path));
    fetchJars(cwd, join(home, 'jars'));
    compile(cwd, join(home, 'jars'), join(home, 'classes'));
    writeLauncher(path, 'jars');
  });
}

function fetchJars(cwd, directory, ...properties) {
  const pom = readFileSync(join(cwd, 'pom.xml'), 'utf8');
  if (holds(join(directory, 'pom.xml'), pom)) return;
  rmSync(directory, { recursive: true, force: true });
  const flags = ['--batch-mode', '--quiet', `-DoutputDirectory=${directory}`, ...properties];
  const env = { ...process.env, MAVEN_OPTS: [...LIGHT_JVM, process.env.MAVEN_OPTS ?? ''].join(' ') };
  run('mvn', [...flags, COPY_JARS], { cwd, env });
  writeFileSync(join(directory, 'pom.xml'), pom);
}

function compile(cwd, jars, classes) {
  const sources = filesIn(cwd).filter((name) => name.endsWith('.java'));
  const flags = [...LIGHT_JVM.map((flag) => `-J${flag}`), '--release=17', '-proc:none', '-encoding', 'UTF-8'];
  rmSync(classes, { recursive: true, force: true });
  if (sources.length > 0)
    run('javac', [...flags, '-cp', join(jars, '*'), '-d', classes, ...sources], { cwd });
}

function writeLauncher(path, jars, flags = '', main = '') {
  const script = [
    '#!/bin/sh',
    'home=$(dirname "$0")/..',
    `exec java ${flags} -cp "$home/classes:$home/${jars}/*" ${main} "$@"`,
  ];
  writeFileSync(path, `${script.join('\n')}\n`, { mode: 0o755 });
}

/** Notes beside the program what it was built from. */
function builtFrom(source, program, needs, build) {
  const cwd = join(root, source);
  const install = (directory) => {
    const path = join(directory, 'bin', program);
    const digest = digestOf(cwd);
    mkdirSync(dirname(path), { recursive: true });
    build(cwd, path);
    writeFileSync(`${path}.source`, digest);
  };
  const check = (path) => holds(`${path}.source`, digestOf(cwd));
  return { program, fromPath: false, check, installers: [install], needs };
}

function holds(path, text) {
  return existsSync(path) && readFileSync(path, 'utf8') === text;
}

function filesIn(directory) {
  return readdirSync(directory, { recursive: true })
    .filter((name) => statSync(join(directory, name)).isFile())
    .sort();
}

function digestOf(source) {
  const hash = createHash('sha256');
  for (const name of filesIn(source)) hash.update(name).update(readFileSync(join(source, name)));
  return hash.digest('hex');
}
