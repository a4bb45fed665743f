"""check_skips.py RESULTS...: fails if CTest skipped a test for a reason that .ci/expected-skips does not list.

A test that quietly stops running protects nothing. Each RESULTS is a file from `ctest --output-junit`."""

import re
import sys
from pathlib import Path
from xml.etree import ElementTree


def unexpected_skips(results: str, reasons: list[str]) -> list[str]:
    found = []
    for case in ElementTree.parse(results).iter("testcase"):
        output = case.findtext("system-out") or ""
        if case.find("skipped") is not None and not any(re.search(reason, output) for reason in reasons):
            found.append(f"{case.get('name')} was skipped for a reason that CI does not expect:\n{output}")
    return found


def main() -> int:
    lines = Path(__file__).with_name("expected-skips").read_text().splitlines()
    reasons = [line for line in lines if line and not line.startswith("#")]
    found = [skip for results in sys.argv[1:] for skip in unexpected_skips(results, reasons)]
    print("\n".join(found) if found else "Every skipped test has an expected reason.")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
