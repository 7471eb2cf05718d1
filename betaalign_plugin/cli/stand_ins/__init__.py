"""The command lines of MAFFT and MUSCLE, for programs that call those."""
