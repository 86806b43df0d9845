"""Holds today's answers to a release's."""


def differences(now, then, path=""):
    """Where an answer lacks what the release gave. It may have gained fields."""
    if isinstance(then, dict) and isinstance(now, dict):
        return [found for key in then for found in differences(now.get(key), then[key], f"{path}.{key}")]
    if isinstance(then, list) and isinstance(now, list | tuple) and len(now) == len(then):
        return [found for n in range(len(then)) for found in differences(now[n], then[n], f"{path}[{n}]")]
    return [] if now == then else [f"{path} is {now!r} and was {then!r}"]


async def check_race_counts(player, profile):
    """A profile counted every race, and now only those that could be won. The history must still have all.

    Takes the counts out of the release's profile.
    """
    for record in profile["records"]:
        history = await player.history(variant=record["variant"])
        assert len(history.races) == record.pop("races"), (player.name, record)


def mark_practice(summaries, practice):
    """A practice try at the daily deal was shown as the daily deal."""
    for summary in summaries:
        if summary["race"] == practice:
            summary["daily"] = False
