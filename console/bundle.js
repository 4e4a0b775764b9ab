// Writes the console's files, and the licences of the libraries in them: node bundle.js DIRECTORY
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const outdir = process.argv[2];
const { metafile } = await build({
  entryPoints: [
    { in: "src/main.tsx", out: "console" },
    { in: "src/styles/all.css", out: "console" },
  ],
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome111", "firefox115", "safari16.4"],
  banner: { js: "/* The libraries in this file have their notices in licences.txt. */" },
  metafile: true,
  logLevel: "warning",
});
cpSync("static", outdir, { recursive: true });

function notice(name) {
  const folder = `node_modules/${name}`;
  const { version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
  if (!file) throw new Error(`cannot find the licence of ${name}`);
  return `== ${name} ${version} (${license}) ==\n\n${readFileSync(`${folder}/${file}`, "utf8")}`;
}

const names = Object.keys(metafile.inputs).flatMap(
  (path) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? [],
);
const notices = [...new Set(names)].sort().map(notice);
const introduction = "Silt's console contains these libraries.\n";
writeFileSync(`${outdir}/licences.txt`, [introduction, ...notices].join("\n"));
