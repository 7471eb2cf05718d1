"""Match scores and gap costs for each residue, read from its surroundings, which only real sequences have."""
