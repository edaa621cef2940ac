"""`fit --by`: one independent fit in every cell of a grid, or for every region or season."""
