"""Who is in each channel's party, and which character each member plays."""
