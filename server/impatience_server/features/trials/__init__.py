"""Time trials: alone, on a fresh secret deal, against the clock."""
