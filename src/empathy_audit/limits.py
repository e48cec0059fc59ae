"""Sizes beyond which input is refused at once. Each is far above any real study."""

MAX_FILE_BYTES = 2_000_000_000
MAX_WORKBOOK_BYTES = 500_000_000  # Unpacked.
MAX_CONFIG_VALUES = 500_000  # With every alias written out.
MAX_CONFIG_DEPTH = 50
MAX_CELL_CHARACTERS = 200_000
MAX_STORY_CHARACTERS = 20_000
MAX_STORIES = 100_000
MAX_TURNS = 100  # With a simulated user.
MAX_PERSONAS = 50_000
MAX_CONVERSATIONS = 50_000_000  # Per model.
