"""Says which tests of a CTest run were skipped, and why. Usage: skipped_tests.py JUNIT_FILE"""

import re
import sys
from collections import defaultdict
from xml.etree import ElementTree

# Our Python tests print the first form, and GTEST_SKIP() the second.
REASON = re.compile(r"^\.*Skipped: (.+)|: Skipped\n(.+)", re.MULTILINE | re.IGNORECASE)
MOST_NAMES = 4


def skipped_by_reason(junit_file: str) -> dict[str, list[str]]:
    skipped = defaultdict(list)
    for test in ElementTree.parse(junit_file).iter("testcase"):
        reasons = {ours or gtest for ours, gtest in REASON.findall(test.findtext("system-out", ""))}
        name = test.attrib["name"]
        if (whole := test.find("skipped")) is not None:
            reasons = reasons or {whole.get("message", "no reason given")}
        else:
            name += " (in part)"
        for reason in reasons:
            skipped[reason].append(name)
    return skipped


def main() -> None:
    skipped = skipped_by_reason(sys.argv[1])
    if not skipped:
        print("No test was skipped.")
    for reason, names in sorted(skipped.items(), key=lambda item: -len(item[1])):
        more = f" and {len(names) - MOST_NAMES} more" if len(names) > MOST_NAMES else ""
        print(f"{len(names)} skipped: {reason}\n    {', '.join(names[:MOST_NAMES])}{more}")


if __name__ == "__main__":
    main()
