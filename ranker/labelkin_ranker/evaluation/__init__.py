"""How good suggestions are. Nothing here needs more than numpy."""
