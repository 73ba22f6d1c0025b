"""`python -m tests.fuzz [TARGET...] [--seconds N]`. It exits 1 if any target finds a fault."""

import argparse
import re
import subprocess
import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["contracts", "handlers"]):
    from tests.fuzz.seeds import SEEDS
    from tests.fuzz.targets import TARGETS, check

FOLDER = Path(".cache/fuzz")
"""The corpus, which grows from run to run, and each input that failed."""
NUMBERS = ("0", "-1", "9999", "1e999", "0001-01-01T00:00:00", "9999-12-31T23:59:59Z", "null")


def fuzz(name, seconds):
    """libFuzzer ends the process."""
    corpus, words = FOLDER / name, FOLDER / f"{name}.words"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS[name]):
        (corpus / f"seed-{number}").write_text(seed, "utf-8")
    words.write_text(dictionary(SEEDS[name]))
    longest = max(400, 2 * max(map(len, SEEDS[name])))
    options = f"-max_total_time={seconds} -max_len={longest} -timeout=20 -print_final_stats=1"
    arguments = [f"-dict={words}", f"-artifact_prefix={corpus}-", "-verbosity=0", *options.split()]
    atheris.Setup(
        [name, str(corpus), *arguments], lambda data: check(name, data.decode(errors="ignore"))
    )
    atheris.Fuzz()


def dictionary(seeds):
    """Coverage sees nothing inside a regular expression, so the fuzzer is given words to try."""
    words = {*re.findall(r"\w{2,15}|[^\w\s]{1,4}", " ".join(seeds)), *NUMBERS, *"\xa0\u017f\ufeff"}
    spelled = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in sorted(words))
    return "".join(f'"{word}"\n' for word in spelled)


def passes(name, seconds):
    print(f"== {name}", flush=True)
    command = [sys.executable, "-m", "tests.fuzz", name, f"--seconds={seconds}"]
    return subprocess.run(command).returncode == 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=int, default=60, help="for each target")
    given = parser.parse_args()
    if len(given.targets) == 1:
        fuzz(*given.targets, given.seconds)
    failed = [name for name in given.targets or TARGETS if not passes(name, given.seconds)]
    sys.exit(f"Faults in: {', '.join(failed)}. See {FOLDER}." if failed else 0)
