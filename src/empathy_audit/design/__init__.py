"""What is asked: stories, personas and the conversations that join them."""
