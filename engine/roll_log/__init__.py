"""The roll log: its records, export, verification and dice statistics."""
