"""The affective task: from a reply to an emotion word, and from the word to eight intensities."""
