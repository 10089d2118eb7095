"""What observers see: objects, areas, and floors under a set of cameras."""
