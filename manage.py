#!/usr/bin/env python3
"""The `evalsite` command, under the name that Django programmers look for."""

from evalsite.cli.main import main

if __name__ == "__main__":
    main()
