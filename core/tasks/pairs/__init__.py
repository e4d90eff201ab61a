"""(S, R, O) by paths between the two: TMAPath's experiments, one relation after another."""
