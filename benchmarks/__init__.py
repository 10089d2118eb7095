"""Each figure beside a peer, measured in the same run."""
