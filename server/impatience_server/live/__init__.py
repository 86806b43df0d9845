"""Rooms that are open on this node: following their logs, doing their jobs and telling their viewers."""
