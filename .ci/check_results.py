"""check_results.py RESULTS...: shows the tests that failed, or were skipped for a reason not in .ci/expected-skips.

A test that quietly stops running protects nothing. Each RESULTS is a file from `ctest --output-junit`."""

import re
import sys
from pathlib import Path
from xml.etree import ElementTree


def complaints(results: str, reasons: list[str]) -> list[str]:
    found = []
    for case in ElementTree.parse(results).iter("testcase"):
        output = case.findtext("system-out") or ""
        if case.find("failure") is not None:
            found.append(f"{case.get('name')} failed:\n{output[-1000:]}")
        elif case.find("skipped") is not None and not any(re.search(reason, output) for reason in reasons):
            found.append(f"{case.get('name')} was skipped for a reason that CI does not expect:\n{output}")
    return found


def main() -> int:
    lines = Path(__file__).with_name("expected-skips").read_text().splitlines()
    reasons = [line for line in lines if line and not line.startswith("#")]
    found = [text for results in sys.argv[1:] for text in complaints(results, reasons)]
    print("\n".join(found) if found else "No test failed, and every skipped test has an expected reason.")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
