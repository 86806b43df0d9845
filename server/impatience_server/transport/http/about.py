"""The page that says who runs this server, what it stores, and how to play in a terminal."""

import re
from html import escape

_UNSIGNED = "The operator of this server has not said who they are."

_PAGE = """<div class="stack narrow prose"><h1>About</h1>
<section class="panel"><h2>The game</h2>
<p>Impatience is solitaire, raced. Everyone gets the same deal, and the first to send all 52 cards home wins.
It is free software, with no advertising and no sign-up.</p></section>
<section class="panel"><h2>Who runs this server</h2>{operator}</section>
<section class="panel"><h2>What it stores</h2><ul>
<li>Your name, your races and ratings, your tournaments, your devices and whom you block. Public races and the
tables can be seen by anyone, and any other race by whoever has its link.</li>
<li>A room's chat, while the room lasts. A report keeps the lines that it quotes for 90 days, and what a
moderator does is kept for a year.</li>
<li>No email address, password or network address, and no cookie. Your browser keeps the token that signs you
in.</li></ul>
<p>A guest who has never raced is erased 90 days after their last visit.
You can <a href="/you">delete your player</a> at any time.</p></section>
<section class="panel"><h2>Play in a terminal</h2>
<p>The terminal client comes with Impatience's source. With Python 3.11 or later, in a copy of that:</p>
<pre tabindex="0">pipx install .
impatience --server {site}</pre>
<p>Any invite link works there too: <code>impatience join LINK</code></p></section></div>"""


def about_html(operator: str, site: str) -> str:
    """`operator` is plain text, in which a blank line begins a new paragraph."""
    paragraphs = re.split(r"\n\s*\n", operator.strip() or _UNSIGNED)
    written = "".join(f'<p class="lines" dir="auto">{escape(text)}</p>' for text in paragraphs)
    return _PAGE.format(operator=written, site=escape(site))
