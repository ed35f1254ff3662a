"""Real recordings by perf, longer ones made by repeating them, and captures of the same samples."""
import pathlib
import shutil

from running import PERF_RECORD

HERE = pathlib.Path(__file__).resolve().parent
SOURCE = HERE / "compiled.cpp"
MILLION = 1_000_000
PERIOD_NS = 50_000

MANY_PROGRAMS = """for round in $(seq 8); do
    python3 -c 'import asyncio, bz2, ctypes, decimal, json, lzma, sqlite3, ssl, unittest'
    perf --version; qemu-system-x86_64 --version; ssh -V; tmux -V; valgrind --version
    apt-cache --version; ps -e; jq -n '[range(9999)] | add'; perl -e 'use POSIX; use Socket'
    objdump -d /bin/ls | sed s/mov/move/ | sort | awk '{ print $2 }' | gzip | sha256sum
    tar c /usr/include/linux | xz -0 | wc; find /usr/include | grep -c std
done"""

INTERPRETED = """import ast, pathlib, re, zlib
for path in sorted(pathlib.Path(ast.__file__).parent.glob('*.py')):
    text = ast.unparse(ast.parse(path.read_bytes()))
    zlib.compress(re.sub(r'\\w+', lambda word: word[0].upper(), text).encode())"""

COUNTED_WORDS = r"""for my $path ((glob '/usr/include/*/*.h') x 12) {
    open my $file, '<', $path or next;
    while (<$file>) { $count{lc $_}++ for /\w+/g; $text .= sprintf '%x', length }
}
@ranked = sort { $count{$b} <=> $count{$a} || $a cmp $b } keys %count"""

REWRITTEN_JSON = """for (let round = 0; round < 25; round++) {
    const rows = Array.from({length: 50000}, (_, i) => ({id: i, name: (i * 7919).toString(36)}));
    const text = JSON.stringify(JSON.parse(JSON.stringify(rows)).sort(
        (a, b) => a.name.localeCompare(b.name)));
    require('zlib').gzipSync(text.replace(/[a-f]+/g, word => word.toUpperCase()));
}"""

# The last two are held out: nothing was tuned on them.
WORKLOADS = {
    "loop": ["./micprof-kernel", "spmv", "--threads", "1"],
    "threads": ["./micprof-kernel", "spmv", "--threads", "244"],
    "images": ["sh", "-c", MANY_PROGRAMS],
    "gcc": ["g++", "-O2", "-S", "-o", "/dev/null", SOURCE],
    "python": ["python3", "-c", INTERPRETED],
    "clang": ["clang++", "-O2", "-S", "-o", "/dev/null", SOURCE],
    "perl": ["perl", "-e", COUNTED_WORDS],
    "node": ["node", "-e", REWRITTEN_JSON],
}


class Inputs:
    def __init__(self, runner):
        self.runner = runner

    def made(self, name, command, maker=None):
        """The cached file that `command` writes as `new`; made again if its maker is newer."""
        path = self.runner.cache / name
        if not path.exists() or (maker and maker.stat().st_mtime > path.stat().st_mtime):
            self.runner.run(command)
            (self.runner.cache / "new").rename(path)
        return path

    def perf_data(self, workload, samples=None):
        """As it was recorded, or cut or repeated to so many samples."""
        if samples:
            return self.made(f"{workload}.{samples}.perf",
                             ["repeat_perf", self.perf_data(workload), "new", samples])
        # A copy, so that the recordings outlive a rebuild.
        if not (self.runner.cache / "micprof-kernel").exists():
            shutil.copy(self.runner.build / "bin/micprof-kernel", self.runner.cache)
        return self.made(f"{workload}.perf",
                         [*PERF_RECORD, "-e", "cpu-clock:u", "-c", PERIOD_NS, "--sample-cpu",
                          "-o", "new", "--", *WORKLOADS[workload]])

    def capture(self, workload, samples=None, *options):
        """The samples of perf_data(); the options are those of perf_to_capture."""
        source = self.perf_data(workload, samples)
        return self.made(f"{source.stem}{''.join(options)}.data",
                         ["perf_to_capture", *options, source, "new"],
                         self.runner.build / "tests/bench/speed/perf_to_capture")
