"""(S, R, ?, t): the snapshot loop, ranks, the transfer matrix, and explained answers."""
