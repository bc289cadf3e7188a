import json
import shutil

import pytest

from omicport.parity import SHIPPED_CASES


@pytest.fixture
def copied_case(tmp_path):
    """Copy a shipped case with its input, after ``change`` has edited its content, and give the new set's folder."""

    def copy(name, change=lambda content: None):
        content = json.loads((SHIPPED_CASES / f"{name}.json").read_text())
        for file in (content["input"], name):
            (tmp_path / file).parent.mkdir(exist_ok=True)
        shutil.copyfile(SHIPPED_CASES / content["input"], tmp_path / content["input"])
        change(content)
        (tmp_path / f"{name}.json").write_text(json.dumps(content))
        return tmp_path

    return copy
