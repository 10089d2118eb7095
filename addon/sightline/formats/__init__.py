"""Files in and out, as plain values."""
