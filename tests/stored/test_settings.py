import shutil

from impatience_client.terminal.settings import SettingsFile
from tests.stored.loading import FORMAT_1


def test_format_1_settings_keep_their_choices_and_both_players(tmp_path):
    shutil.copy(FORMAT_1 / "settings.json", tmp_path)
    first, second = SettingsFile(tmp_path / "settings.json"), SettingsFile(tmp_path / "settings.json")
    values = first.values
    assert (first.last_error, values.server) == (None, "wss://cards.example.org")
    assert (values.variant, values.grade, values.bot) == ("aunt-mary", "medium", "sharp")
    assert (values.theme, values.glyphs) == ("night", "ascii")
    assert (first.identity.name, first.identity.racing) == ("Zoë", "wss://cards.example.org")
    assert second.identity.tokens == {"ws://127.0.0.1:8765": "fedcba9876543210." + "b" * 48}
