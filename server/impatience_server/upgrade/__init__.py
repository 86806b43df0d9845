"""Reads what formats 1 and 2 stored, and writes it as format 3. The readers follow no later change."""
