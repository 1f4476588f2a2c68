"""The parts of tools/install. Python 3.6, which Apollo's containers have."""
