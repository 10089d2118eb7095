"""Scenes with known answers, and oracles that share no code with Sightline."""
