// What a folder's ignore files list, so that the page searches the same files as the CLI.
import ignore, { type Ignore } from 'ignore';

/** Where two in one folder disagree, the later one wins. */
export const IGNORE_FILES = ['.gitignore', '.ignore'];

/** `texts` holds each ignore file, by its path. */
export function ignoredBy(texts: Map<string, string>): (path: string) => boolean {
  const byFolder = new Map<string, Ignore>();
  for (const path of texts.keys()) {
    const folder = path.slice(0, path.lastIndexOf('/') + 1);
    const rules = IGNORE_FILES.map((name) => texts.get(folder + name) ?? '').join('\n');
    byFolder.set(folder, ignore({ ignorecase: false, allowRelativePaths: true }).add(rules));
  }
  return (path) => {
    let [reached, inForce] = ['', [] as string[]];
    for (const step of path.split(/(?<=\/)/)) {
      if (byFolder.has(reached)) inForce.unshift(reached);
      reached += step;
      const verdicts = inForce.map((folder) => byFolder.get(folder)?.test(reached.slice(folder.length)));
      if (verdicts.find((verdict) => verdict?.ignored || verdict?.unignored)?.ignored) return true;
      // A file that a nearer one has overruled would go on to list all that is in this folder.
      inForce = inForce.filter((_, index) => !verdicts[index]?.ignored);
    }
    return false;
  };
}
