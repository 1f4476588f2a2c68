#!/usr/bin/env bash
TMPDIR=$TEST_TMPDIR exec "$@"
