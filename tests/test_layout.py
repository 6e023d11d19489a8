"""The package is loaded only as it is needed, and one name in it means one thing."""

import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

_PROGRAM = """
import sys
from exact_mssp.models.pitman_yor import DP

DP(1).peppf([2, 1])
assert "exact_mssp.inference" not in sys.modules
print(DP("a").fit([2, 1], digits=3).values)
"""


def test_inference_is_loaded_at_its_first_use():
    result = subprocess.run([sys.executable, "-c", _PROGRAM], capture_output=True, text=True)
    assert result.stdout == "{'a': 1.41}\n", result.stderr


def test_no_two_classes_have_one_name():
    texts = (x.read_text() for x in (Path(__file__).parents[1] / "exact_mssp").rglob("*.py"))
    names = Counter(x for text in texts for x in re.findall(r"^class ([A-Z]\w*)", text, re.M))
    assert [name for name, count in names.items() if count > 1] == []
