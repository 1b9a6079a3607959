"""The manifests and records that describe an export."""
