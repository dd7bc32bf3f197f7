#!/usr/bin/env python
"""The same program as the installed `wsdweb` script."""

from wsdweb.cli import main

if __name__ == "__main__":
    main()
