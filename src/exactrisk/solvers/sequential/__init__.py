"""Sequential rules: build one, then ask how it behaves under any law."""
