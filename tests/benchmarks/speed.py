"""Every speed benchmark, each beside its peer in the same run: python -m tests.benchmarks.speed [TOPIC...]"""

import compileall
import subprocess
import sys
from pathlib import Path

if __name__ == "__main__":
    topics = sys.argv[1:] or sorted(
        path.stem.removeprefix("speed_") for path in Path(__file__).parent.glob("speed_*.py")
    )
    # An installed program has its bytecode, as the peers do, even where Python is told to write none.
    for package in ("engine", "desktop", "resources"):
        compileall.compile_dir(Path(__file__).parents[2] / package, quiet=1)
    for topic in topics:
        print(f"\n{topic}\n", flush=True)
        # A process for each, so that one's imports and memory do not weigh on the next.
        subprocess.run([sys.executable, "-m", f"tests.benchmarks.speed_{topic}"], check=True)
