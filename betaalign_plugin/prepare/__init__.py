"""What is done to records before they are aligned."""
