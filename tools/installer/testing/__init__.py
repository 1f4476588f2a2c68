"""Support for the installer's tests. The installer itself uses none of it."""
