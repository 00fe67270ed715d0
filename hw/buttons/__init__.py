"""Button drivers. Each reports only down, up and gone."""
