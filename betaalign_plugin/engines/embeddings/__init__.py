"""Match scores and gap costs for each letter, read from its surroundings, which only real sequences have."""
