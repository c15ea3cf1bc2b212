"""The procedures of play, as functions from one value to the next."""
