"""Datasets: `labeling` finds a picture's labels, `pictures` renders and saves, and `recording` files both."""
