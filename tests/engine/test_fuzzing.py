import subprocess
import sys
from pathlib import Path

import pytest

from tests.engine import fuzzing


@pytest.mark.parametrize("kind", fuzzing.KINDS)
def test_a_damaged_or_oversized_file_gives_a_result_or_a_refusal_within_its_caps(kind):
    command = [sys.executable, "-m", fuzzing.__name__, kind]
    done = subprocess.run(command, capture_output=True, text=True, timeout=240, cwd=Path(__file__).parents[2])
    assert done.returncode == 0, done.stderr[-3000:]
    assert min(map(int, done.stdout.split())) > 0
