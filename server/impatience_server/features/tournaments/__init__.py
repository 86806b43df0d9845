"""Tournaments. Each is a log and a pure fold (`state.py`), and its races are ordinary rooms that it owns.

Pure: `events`, `field`, `formats/`, `state`, `decide`, `sight` and `sheets`. `director` does what is due.
"""
