"""What an observer sees of each instance."""
