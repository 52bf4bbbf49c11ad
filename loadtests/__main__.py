"""Run every module here that has a `measure` function, or those named on the command line."""

import pkgutil
import sys
from importlib import import_module

import loadtests

modules = {
    found.name: import_module(f"loadtests.{found.name}")
    for found in pkgutil.iter_modules(loadtests.__path__)
    if found.name != "__main__"
}
benchmarks = {name: module for name, module in modules.items() if hasattr(module, "measure")}
if unknown := set(sys.argv[1:]) - benchmarks.keys():
    sys.exit(f"There is no benchmark {', '.join(unknown)}. There are: {', '.join(benchmarks)}.")

for name in sys.argv[1:] or benchmarks:
    print(f"\n## {name}: {benchmarks[name].__doc__}\n", flush=True)
    for number, row in enumerate(benchmarks[name].measure()):
        if number == 0:
            print("| " + " | ".join(row) + " |\n" + "|---" * len(row) + "|")
        print("| " + " | ".join(map(str, row.values())) + " |", flush=True)
