"""How many quick matches end rated on a server whose players are never online together.

    python -m bench.quiet_month [MONTHS]

Twenty players each come on a random half of 30 days, one at a time, and ask for three quick matches. Their
runs go through the room's fold and the server's own pairing and recording, on SQLite with a simulated clock.
The weakest solves a fifth of their deals and the strongest four fifths, twice as fast. A match that is
refused, lapses or is still waiting at the end of the month counts as not rated.
"""

import sys
from collections import Counter

from impatience_server.live.owner import NoDeal
from tests.records.recorded_matches import WIN, Club

PLAYERS, DAYS, MATCHES_A_VISIT = 20, 30, 3
HOUR_S = 3600


def month(seed):
    club, counts = Club(seed=seed), Counter()
    random, began_at_ms = club.random, club.tx.now_ms
    players = club.sign_up(*(f"player {number}" for number in range(PLAYERS)))
    skills = {player.id: number / (PLAYERS - 1) for number, player in enumerate(players)}
    days = {player.id: random.sample(range(DAYS), DAYS // 2) for player in players}
    for day in range(DAYS):
        visitors = [player for player in players if day in days[player.id]]
        random.shuffle(visitors)
        for hour, player in zip(sorted(random.sample(range(24), len(visitors))), visitors, strict=True):
            club.wait((24 * day + hour) * HOUR_S - (club.tx.now_ms - began_at_ms) / 1000)
            for _ in range(MATCHES_A_VISIT):
                counts["asked"] += 1
                skill = skills[player.id]
                moves = len(WIN) if random.random() < 0.2 + 0.6 * skill else random.randrange(30, len(WIN))
                try:
                    record = club.race(player, moves, pace_ms=round(random.uniform(2400, 3600) / (1 + skill)))
                except NoDeal:
                    counts["refused"] += 1
                else:
                    counts["rated"] += len(record.shares)
    club.close()
    return counts


def main(months=2):
    shares = []
    for seed in range(months):
        counts = month(seed)
        asked, rated, refused = counts["asked"], counts["rated"], counts["refused"]
        shares.append(rated / asked)
        rest = f"{refused} refused, {asked - rated - refused} lapsed or still waiting"
        print(f"month {seed + 1}: {rated} of {asked} ended rated ({shares[-1]:.1%}), {rest}")
    if min(shares) < 0.9:
        sys.exit("Under 90% ended rated.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
