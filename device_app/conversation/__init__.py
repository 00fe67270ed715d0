"""The live conversation: a pure state machine, the runner that wires it to devices and models, and its listeners."""
