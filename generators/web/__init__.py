"""The pages of models and chats."""
