"""What the enhancers have in common: motifs in their DNA, gene sets among their targets."""

FDR = 0.05  # at which a factor, a motif or a gene set is reported, by convention
