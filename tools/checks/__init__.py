"""What tools/lint checks beside the stock linters, and a cache for slow checks."""
