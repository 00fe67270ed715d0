"""Language packs and their installation."""
