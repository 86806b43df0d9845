"""The Impatience server. Its commands are public; its modules are not."""
