"""Opening, saving, exporting and recovering, as the window does them."""
