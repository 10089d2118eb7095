"""The scene's surfaces as the core's geometry, the ray caster over them, and their cache."""
