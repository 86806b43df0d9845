"""Tournaments. Each is rows in the database, and its races are ordinary rooms that it owns.

Pure: `state`, `formats/`, `life`, `decide`, `views` and `sheets`. `storage` loads a tournament, runs commands
on it and saves what they changed, in one transaction. `director` does what is due. A league calls nobody:
`leagues` opens a room when an entrant asks for one.
"""
