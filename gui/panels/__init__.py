"""The pages of the bottom dock."""
