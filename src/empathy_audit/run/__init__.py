"""What a run is: its manifest, its pairs of replies, and whether it is still fresh."""
