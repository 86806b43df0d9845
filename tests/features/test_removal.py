import re
import shutil
from pathlib import Path

import pytest

import impatience_server
from impatience_client import connect
from impatience_server.features.registry import FEATURES
from tests.processes import run_server_command
from tests.racing import start_race


@pytest.mark.parametrize("feature", [name for name in FEATURES if name not in ("rooms", "players")])
async def test_a_server_starts_and_races_without_a_features_folder_and_line(feature, start_server, tmp_path):
    package = shutil.copytree(
        Path(impatience_server.__file__).parent, tmp_path / "site" / "impatience_server"
    )
    shutil.rmtree(package / "features" / feature)
    registry = package / "features" / "registry.py"
    whole = registry.read_text()
    registry.write_text(re.sub(f'    "{feature}",.*\\n', "", whole))
    assert registry.read_text() != whole
    path, flags = {"PYTHONPATH": str(package.parent)}, ("--data-dir", tmp_path / "data")
    async with connect(start_server(*flags, **path).url) as ann:
        [room] = await start_race(ann, grade="any")
        await room.play("d")
        await room.resign()
        assert [(await room.finished()).race] == [run.race for run in (await ann.profile()).recent]
    exported = run_server_command("admin", "export", "-", *flags, **path)
    assert ann.id in exported.stdout and f'"{feature}":' not in exported.stdout.splitlines()[0]
