"""What crosses the wire between an Impatience server and its clients."""
