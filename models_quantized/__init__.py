"""Language packs as shipped: data only."""
