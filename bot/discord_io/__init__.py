"""Discord I/O: receive interactions, run their jobs, and send the responses."""
