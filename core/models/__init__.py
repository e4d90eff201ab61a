"""The model interfaces, the registry and the models."""
